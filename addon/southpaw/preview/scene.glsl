// The preview's shaders for OpenGL 3.3 and OpenGL ES 3. scene.wgsl is the same program.

layout(std140) uniform Constants {  // CONSTANTS in frame.py says what each holds.
    PAW_MATRIX view, projection, to_sky;
    vec4 scale[10], offset[10], to_u[7], to_v[7], channel[7];
    vec4 base_color, surface, reflectance, emission, switches, palette, eye, ambient, picture;
} c;
uniform highp sampler2D palette;

struct Surface {
    vec3 position, normal;
    vec4 tangent, color, uv01, uv23;
    mat3 normal_matrix;
};

vec4 fetch(int entry, int row) {
    return texelFetch(palette, ivec2(entry % 1024 * 4 + row, entry / 1024), 0);
}

#ifdef VERTEX

layout(location = 0) in vec4 stored_position;
layout(location = 1) in vec4 stored_normal;
layout(location = 2) in vec4 stored_tangent;
layout(location = 3) in vec4 stored_color;
layout(location = 4) in vec4 weights;
layout(location = 5) in vec4 more_weights;
layout(location = 6) in vec4 uv0;
layout(location = 7) in vec4 uv1;
layout(location = 8) in vec4 uv2;
layout(location = 9) in vec4 uv3;
layout(location = 10) in uvec4 joints;
layout(location = 11) in uvec4 more_joints;
layout(location = 12) in vec3 position_delta;
layout(location = 13) in vec3 normal_delta;
out Surface s;

vec4 decoded(vec4 element, int slot) {
    return paw_decode(element, c.scale[slot], c.offset[slot]);
}

mat4 joint(uint index) {
    int at = int(c.palette.x) + gl_InstanceID + int(index);
    return paw_rows(fetch(at, 0), fetch(at, 1), fetch(at, 2), fetch(at, 3));
}

mat4 skin(uvec4 four, vec4 shares) {
    return paw_skin(joint(four.x), joint(four.y), joint(four.z), joint(four.w), shares);
}

void main() {
    vec3 position = paw_morph(decoded(stored_position, 0).xyz, position_delta, 1.0);
    vec3 normal = decoded(stored_normal, 1).xyz;
    vec4 tangent = decoded(stored_tangent, 2), color = decoded(stored_color, 3);
    vec3 curved = pow((abs(color.rgb) + 0.055) / 1.055, vec3(2.4));
    if (c.switches.x > 0.0) normal = paw_unfold(normal.xy);
    if (c.switches.y > 0.0) tangent.xyz = paw_unfold(tangent.xy);
    if (c.switches.w > 0.0) color.rgb = mix(color.rgb / 12.92, curved, step(0.04045, color.rgb));
    mat4 world = skin(joints, decoded(weights, 4)) + skin(more_joints, decoded(more_weights, 5));

    s.position = paw_transform(vec4(position, 1), world).xyz;
    s.normal = normalize(paw_morph(normal, normal_delta, 1.0));
    s.tangent = tangent;
    s.color = color;
    s.uv01 = vec4(decoded(uv0, 6).xy, decoded(uv1, 7).xy);
    s.uv23 = vec4(decoded(uv2, 8).xy, decoded(uv3, 9).xy);
    s.normal_matrix = paw_normal_matrix(world);
    gl_Position = paw_transform(paw_transform(vec4(s.position, 1), c.view), c.projection);
}

#else

uniform highp sampler2D maps[8];
in Surface s;
out vec4 pixel;

vec3 read(highp sampler2D map, int slot) {
    vec2 sets[4] = vec2[](s.uv01.xy, s.uv01.zw, s.uv23.xy, s.uv23.zw);
    vec3 stored = vec3(sets[int(c.to_u[slot].w)], 1);
    vec2 uv = vec2(dot(stored, c.to_u[slot].xyz), dot(stored, c.to_v[slot].xyz));
    vec4 texel = texture(map, uv);
    if (c.to_v[slot].w > 0.0 && uv != clamp(uv, 0.0, 1.0)) texel = vec4(0);
    return c.channel[slot] == vec4(0) ? texel.rgb : vec3(dot(texel, c.channel[slot]));
}

// The environment in a direction, with v kept `margin` away from the poles.
vec3 sky(vec3 direction, float level, float margin) {
    vec3 at = normalize(paw_transform(vec4(direction, 0), c.to_sky).xyz);
    float u = 0.5 - atan(at.z, at.x + 1e-9) / 6.2831853;
    float v = acos(clamp(at.y, -1.0, 1.0)) / 3.14159265;
    return c.ambient.rgb * textureLod(maps[7], vec2(u, clamp(v, margin, 1.0 - margin)), level).rgb;
}

// Lambert and GGX, without shadows. lights.py says what a light's four rows hold.
vec3 reflected(int light, vec3 color, vec3 normal, float metallic, float roughness) {
    vec4 place = fetch(light, 0), axis = fetch(light, 1), power = fetch(light, 2);
    vec2 cone = fetch(light, 3).xy;
    vec3 path = place.w > 0.0 ? place.xyz - s.position : -axis.xyz;
    vec3 to_light = normalize(path);
    float aim = dot(-to_light, axis.xyz);
    float share = smoothstep(cone.x, cone.y, aim) * (axis.w > 0.0 ? aim : 1.0);
    vec3 arriving = power.rgb * share / (dot(path, path) + power.w);

    vec3 halfway = normalize(normalize(c.eye.xyz - s.position) + to_light);
    float rough = pow(max(roughness, 0.1), 4.0), peak = dot(normal, halfway);
    float spread = peak * peak * (rough - 1.0) + 1.0, grazing = max(dot(halfway, to_light), 0.3);
    vec3 gloss = mix(c.reflectance.rgb, color, metallic) * rough / pow(2.0 * spread * grazing, 2.0);
    vec3 surface = (color * (1.0 - metallic) + gloss) / 3.14159265;
    return surface * arriving * max(dot(normal, to_light), 0.0);
}

void main() {
    vec3 color = c.base_color.rgb * s.color.rgb * read(maps[0], 0);
    float alpha = c.base_color.a * s.color.a * read(maps[1], 1).x;
    float metallic = c.surface.x * read(maps[2], 2).x;
    float roughness = c.surface.y * read(maps[3], 3).x;
    vec3 texel = read(maps[4], 4);
    vec3 light = c.emission.rgb * read(maps[5], 5);
    float occlusion = mix(1.0, read(maps[6], 6).x, c.surface.w);
    if (alpha < c.emission.w) discard;

    if (c.switches.z > 0.0) texel = paw_rebuild_blue(texel.xy);
    vec3 normal = paw_normal_map(texel, c.surface.z, s.normal, s.tangent);
    normal = paw_transform_normal(normal, s.normal_matrix) * (gl_FrontFacing ? 1.0 : -1.0);
    light += color * sky(normal, c.ambient.w, 0.25) * (0.75 + 0.25 * normal.y) * occlusion;
    for (int i = 0; i < int(c.palette.y); i++)
        light += reflected(i, color, normal, metallic, roughness);
    if (c.palette.w > 0.0) light = sky(s.position, 0.0, 0.0);

    float depth = paw_linear_depth(gl_FragCoord.z, c.projection, c.picture.xy);
    vec3 metres = vec3(floor(depth) / 255.0, fract(depth), 0);
    vec3 shown[4] = vec3[](light, color, normal * 0.5 + 0.5, metres);
    pixel = vec4(shown[int(c.picture.z)], c.palette.z > 0.0 ? alpha : 1.0);
}

#endif
