// The shaders of the preview and the viewer, for OpenGL 3.3, OpenGL ES 3 and WebGL 2.
// scene.wgsl is the same program. shaders.py says what the two uniform blocks hold, and puts
// southpaw.glsl and the INPUT_ and SHOW_ numbers before this text. The caller defines MAP_COUNT,
// SKINNED, LAYERED and ENVIRONMENT, so that a plain scene compiles to a short program.

precision highp int;
precision highp sampler2D;

struct Map { vec3 to_u; int uv_set; vec3 to_v; int border; vec4 channel; int two_channels; };
struct Input { vec3 factor; int map; };

layout(std140) uniform Frame {
    PAW_MATRIX view, projection, to_sky;
    vec3 eye;
    float exposure;
    vec3 ambient;
    float sky_levels;
    vec2 depth_range;
    int show, light_count;
} frame;

layout(std140) uniform Surface {
    vec4 scale[10], offset[10];
    Map maps[12];
    Input inputs[INPUT_COUNT];
    float alpha_cutoff;
    int blends_alpha, unlit, is_sky;
    int folded_normal, folded_tangent, srgb_color;
    int vertex_color, vertex_alpha, vertex_emission;
} surface;

// Software renderers run both sides of a branch, so the viewer also fixes these when it compiles.
#ifndef SHOW
#define SHOW frame.show
#define IS_SKY surface.is_sky
#define PLAIN_VERTICES 0  // The mesh has no vertex colours and no folded normals.
#endif

uniform sampler2D palette;

vec4 palette_row(int entry, int row) {
    return texelFetch(palette, ivec2(entry % 1024 * 4 + row, entry / 1024), 0);
}

#ifdef VERTEX
#define VARYING out
#else
#define VARYING in
#endif

// A normal map is applied in object space. Without one, the vertex shader turns the normal.
#define TANGENT_FRAME (MAP_COUNT > 0 || LAYERED)

VARYING vec3 world_position, smooth_normal;
VARYING vec4 uv01;
flat VARYING int entry;
#if PLAIN_VERTICES
const vec4 paint = vec4(1);
#else
VARYING vec4 paint;
#endif
#if TANGENT_FRAME
VARYING vec4 tangent, uv23;
VARYING mat3 normal_matrix;
#endif

#ifdef VERTEX

uniform int first_matrix;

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

vec4 decoded(vec4 element, int slot) {
    return paw_decode(element, surface.scale[slot], surface.offset[slot]);
}

mat4 matrix(uint joint) {
    int at = entry + int(joint);
    return paw_rows(palette_row(at, 0), palette_row(at, 1), palette_row(at, 2), palette_row(at, 3));
}

mat4 skin(uvec4 four, vec4 shares) {
    return paw_skin(matrix(four.x), matrix(four.y), matrix(four.z), matrix(four.w), shares);
}

vec3 linear(vec3 srgb) {
    return mix(srgb / 12.92, pow((abs(srgb) + 0.055) / 1.055, vec3(2.4)), step(0.04045, srgb));
}

// The sky is one triangle that covers the picture. Its position is the direction of view.
void place_sky() {
    vec2 corner = vec2(gl_VertexID == 1, gl_VertexID == 2) * 4.0 - 1.0;
    mat4 lens = frame.projection;
    vec2 slope = (corner - vec2(lens[0].z, lens[1].z)) / vec2(lens[0].x, lens[1].y) * lens[3].z;
    world_position = mat3(frame.view) * vec3(slope, 1);
    gl_Position = vec4(corner, 0.5, 1);
}

void main() {
    entry = first_matrix + gl_InstanceID;
#if SKINNED
    mat4 world = skin(joints, decoded(weights, 4)) + skin(more_joints, decoded(more_weights, 5));
#else
    mat4 world = matrix(0u);
#endif
    vec3 position = paw_morph(decoded(stored_position, 0).xyz, position_delta, 1.0);
    vec3 normal = decoded(stored_normal, 1).xyz;
    if (PLAIN_VERTICES == 0 && surface.folded_normal != 0) normal = paw_unfold(normal.xy);
    smooth_normal = normalize(paw_morph(normal, normal_delta, 1.0));
#if !PLAIN_VERTICES
    paint = decoded(stored_color, 3);
    if (surface.srgb_color != 0) paint.rgb = linear(paint.rgb);
#endif
    uv01 = vec4(decoded(uv0, 6).xy, decoded(uv1, 7).xy);
#if TANGENT_FRAME
    uv23 = vec4(decoded(uv2, 8).xy, decoded(uv3, 9).xy);
    tangent = decoded(stored_tangent, 2);
    if (surface.folded_tangent != 0) tangent.xyz = paw_unfold(tangent.xy);
    normal_matrix = paw_normal_matrix(world);
#else
    smooth_normal = smooth_normal * paw_normal_matrix(world);
#endif
    world_position = paw_transform(vec4(position, 1), world).xyz;
    vec4 in_view = paw_transform(vec4(world_position, 1), frame.view);
    gl_Position = paw_transform(in_view, frame.projection);
    if (IS_SKY != 0) place_sky();
}

#else

uniform sampler2D maps[12], environment;
uniform bool blending;  // False while the solid parts are drawn.
out vec4 pixel;

const float PI = 3.14159265;
const float SOLID = 0.99;  // From this opacity up, a surface hides what lies behind it.
const float LEAST_ROUGHNESS = 0.1;  // A light has no size here, so a mirror would not show it.

vec3 texels[MAP_COUNT + 1];  // Of each map. The first is white, for an input without one.

// The Principled surface at this pixel.
struct Shading {
    vec3 normal, tangent, to_eye, color, head_on, coat_normal, coat_tint, sheen;
    float metallic, roughness, anisotropy, glass, coat, coat_head_on, coat_roughness;
    float sheen_roughness;
};

#if MAP_COUNT > 0
vec3 sampled(sampler2D image, Map map) {
    vec4 pair = map.uv_set < 2 ? uv01 : uv23;
    vec3 stored = vec3(map.uv_set % 2 == 0 ? pair.xy : pair.zw, 1);
    vec2 uv = vec2(dot(stored, map.to_u), dot(stored, map.to_v));
    vec4 texel = texture(image, uv);
    if (map.border != 0 && uv != clamp(uv, 0.0, 1.0)) texel = vec4(0);
    if (map.two_channels != 0) return paw_rebuild_blue(texel.xy);
    return map.channel == vec4(0) ? texel.rgb : vec3(dot(texel, map.channel));
}
#endif

void sample_maps() {
    texels[0] = vec3(1);
#if MAP_COUNT > 0
// GLSL ES cannot loop over samplers.
#define SAMPLE(n) \
    if (n < MAP_COUNT) texels[min(n + 1, MAP_COUNT)] = sampled(maps[n], surface.maps[n]);
    SAMPLE(0) SAMPLE(1) SAMPLE(2) SAMPLE(3) SAMPLE(4) SAMPLE(5)
    SAMPLE(6) SAMPLE(7) SAMPLE(8) SAMPLE(9) SAMPLE(10) SAMPLE(11)
#endif
}

vec3 texel_of(int name) { return MAP_COUNT > 0 ? texels[surface.inputs[name].map] : vec3(1); }
vec3 color_of(int name) { return surface.inputs[name].factor * texel_of(name); }
float number_of(int name) { return color_of(name).x; }

vec3 normal_of(int name) {
#if TANGENT_FRAME
    float strength = surface.inputs[name].map > 0 ? surface.inputs[name].factor.x : 0.0;
    vec3 bent = paw_normal_map(texel_of(name), strength, smooth_normal, tangent);
    vec3 normal = paw_transform_normal(bent, normal_matrix);
#else
    vec3 normal = normalize(smooth_normal);
#endif
    return gl_FrontFacing ? normal : -normal;
}

Shading shading() {
    Shading here;
    here.normal = normal_of(INPUT_NORMAL);
    // An orthographic camera looks the same way everywhere.
    bool perspective = frame.projection[3].z != 0.0;
    here.to_eye = normalize(perspective ? frame.eye - world_position : -frame.view[2].xyz);
    here.color = color_of(INPUT_BASE_COLOR) * (surface.vertex_color != 0 ? paint.rgb : vec3(1));
    here.metallic = number_of(INPUT_METALLIC);
    here.roughness = number_of(INPUT_ROUGHNESS);
    here.glass = number_of(INPUT_TRANSMISSION) * (1.0 - here.metallic);
    here.tangent = vec3(0);
    here.anisotropy = 0.0;
    float ior = max(number_of(INPUT_IOR), 0.0);
    vec3 head_on = vec3(paw_reflectance(ior));
#if LAYERED
    head_on = paw_thin_film(number_of(INPUT_THIN_FILM_THICKNESS), number_of(INPUT_THIN_FILM_IOR),
                            ior, dot(here.normal, here.to_eye));
    if (tangent.w != 0.0) {
        vec3 across = normalize(cross(here.normal, tangent.xyz * normal_matrix));
        float turn = 2.0 * PI * number_of(INPUT_ANISOTROPY_ROTATION);
        here.tangent = cross(across, here.normal) * cos(turn) - across * sin(turn);
        here.anisotropy = clamp(number_of(INPUT_ANISOTROPY), 0.0, 1.0);
    }
    here.coat = number_of(INPUT_COAT);
    here.coat_normal = normal_of(INPUT_COAT_NORMAL);
    here.coat_head_on = paw_reflectance(number_of(INPUT_COAT_IOR));
    here.coat_roughness = number_of(INPUT_COAT_ROUGHNESS);
    here.coat_tint = mix(vec3(1), color_of(INPUT_COAT_TINT), here.coat);
    here.sheen = number_of(INPUT_SHEEN) * color_of(INPUT_SHEEN_TINT);
    here.sheen_roughness = number_of(INPUT_SHEEN_ROUGHNESS);
#endif
    head_on = min(head_on * number_of(INPUT_SPECULAR) * color_of(INPUT_SPECULAR_TINT), 1.0);
    here.head_on = mix(head_on, here.color, here.metallic);
    return here;
}

// The environment in a direction, blurred by a share from 0 to 1.
vec3 sky(vec3 direction, float blur) {
#if ENVIRONMENT
    vec3 at = normalize(paw_transform(vec4(direction, 0), frame.to_sky).xyz);
    float u = 0.5 - atan(at.z, at.x + 1e-9) / (2.0 * PI);
    float v = clamp(acos(clamp(at.y, -1.0, 1.0)) / PI, 0.25 * blur, 1.0 - 0.25 * blur);
    return frame.ambient * textureLod(environment, vec2(u, v), blur * frame.sky_levels).rgb;
#else
    return frame.ambient;
#endif
}

vec3 mirrored_sky(vec3 to_eye, vec3 normal, float roughness) {
    return sky(reflect(-to_eye, normal), sqrt(clamp(roughness, 0.0, 1.0)));
}

// A surface that hardly reflects head-on, as with no specular, does not at grazing angles either.
vec3 fresnel(vec3 head_on, float cosine) {
    return mix(head_on, paw_fresnel(head_on, cosine), min(50.0 * head_on, 1.0));
}

// What one light adds, without shadows. lights.py says what a light's four rows hold.
vec3 direct_light(int light, Shading here) {
    vec4 place = palette_row(light, 0), axis = palette_row(light, 1);
    vec4 power = palette_row(light, 2), cone = palette_row(light, 3);
    vec3 path = place.w > 0.0 ? place.xyz - world_position : -axis.xyz;
    vec3 to_light = normalize(path);
    float aim = dot(-to_light, axis.xyz), distance2 = dot(path, path);
    float share = smoothstep(cone.x, cone.y, aim) * (axis.w > 0.0 ? aim : 1.0);
    float reach = clamp(1.0 - distance2 * distance2 * cone.z * cone.z, 0.0, 1.0);
    vec3 arriving = power.rgb * share * reach * reach / (distance2 + power.w);

    float facing = dot(normalize(here.to_eye + to_light), to_light);
    float lobe = paw_highlight(here.normal, here.tangent, here.to_eye, to_light,
                               max(here.roughness, LEAST_ROUGHNESS), here.anisotropy);
    vec3 reflected = here.color * (1.0 - here.metallic - here.glass) / PI;
    reflected += fresnel(here.head_on, facing) * lobe;
#if LAYERED
    vec3 coat = here.coat * fresnel(vec3(here.coat_head_on), facing);
    float coat_lobe = paw_highlight(here.coat_normal, vec3(0), here.to_eye, to_light,
                                    max(here.coat_roughness, LEAST_ROUGHNESS), 0.0);
    reflected = reflected * here.coat_tint * (1.0 - coat) + coat * coat_lobe;
    reflected += here.sheen * paw_sheen(here.normal, here.to_eye, to_light, here.sheen_roughness);
#endif
    return reflected * arriving * max(dot(here.normal, to_light), 0.0);
}

// What the world adds. Metal, glass and a coat mirror it.
vec3 ambient_light(Shading here) {
    vec3 around = sky(here.normal, 1.0);
    vec3 mirrored = mirrored_sky(here.to_eye, here.normal, here.roughness);
    float facing = dot(here.normal, here.to_eye);
    vec3 light = here.color * (1.0 - here.metallic - here.glass) * around;
    light += (here.color * here.metallic + here.glass * fresnel(here.head_on, facing)) * mirrored;
#if LAYERED
    vec3 coat = here.coat * fresnel(vec3(here.coat_head_on), dot(here.coat_normal, here.to_eye));
    vec3 in_coat = mirrored_sky(here.to_eye, here.coat_normal, here.coat_roughness);
    light = light * here.coat_tint * (1.0 - coat) + coat * in_coat;
    light += here.sheen * around * 0.5 * pow(clamp(1.0 - facing, 0.0, 1.0), 3.0);
#endif
    float strength = surface.inputs[INPUT_OCCLUSION].factor.x;
    return light * (0.75 + 0.25 * here.normal.y) * mix(1.0, texel_of(INPUT_OCCLUSION).x, strength);
}

// A checkerboard that grows redder with u and greener with v.
vec3 uv_pattern(vec2 uv) {
    vec2 cell = floor(uv * 16.0), ramp = 0.1 + 0.9 * fract(uv);
    return vec3(ramp * ramp, 0.2) * (0.45 + 0.55 * mod(cell.x + cell.y, 2.0));
}

void main() {
    sample_maps();
    if (IS_SKY != 0) {
        pixel = vec4(sky(world_position, 0.0) * frame.exposure, 0);
        return;
    }
    Shading here = shading();
    float alpha = number_of(INPUT_ALPHA) * (surface.vertex_alpha != 0 ? paint.a : 1.0);
    if (alpha < surface.alpha_cutoff) discard;
    alpha = surface.blends_alpha != 0 ? clamp(alpha, 0.0, 1.0) : 1.0;
    if (SHOW == SHOW_LIT && !blending && alpha * (1.0 - here.glass) < SOLID) discard;

    vec3 emission = color_of(INPUT_EMISSION) * (surface.vertex_emission != 0 ? paint.rgb : vec3(1));
    pixel = vec4(emission, 1);
    if (SHOW == SHOW_LIT) {
        if (surface.unlit == 0) {
            pixel.rgb += ambient_light(here);
            for (int i = 0; i < frame.light_count; i++) pixel.rgb += direct_light(i, here);
        }
        // Smooth glass shows what lies behind it, unbent. Its tint and frosting show the world.
        vec3 mirrored = fresnel(here.head_on, dot(here.normal, here.to_eye));
        vec3 passing = here.glass * here.color * (1.0 - mirrored);
        float clear = min(passing.r, min(passing.g, passing.b)) * (1.0 - here.roughness);
        pixel.rgb = (pixel.rgb + (passing - clear) * frame.ambient) * frame.exposure;
        if (blending) pixel = vec4(pixel.rgb, 1.0 - clear) * alpha;
    } else if (SHOW == SHOW_COLOR) {
        if (surface.unlit == 0) pixel.rgb = here.color;
    } else if (SHOW == SHOW_NORMAL) {
        pixel.rgb = here.normal * 0.5 + 0.5;
    } else if (SHOW == SHOW_DEPTH) {
        float depth = paw_linear_depth(gl_FragCoord.z, frame.projection, frame.depth_range);
        pixel.rgb = vec3(floor(depth) / 255.0, fract(depth), 0);
    } else if (SHOW == SHOW_UV) {
        pixel.rgb = uv_pattern(uv01.xy);
    } else if (SHOW == SHOW_ENTRY) {
        pixel.rgb = vec3(ivec3(entry + 1) >> ivec3(0, 8, 16) & 255) / 255.0;
    } else {
        pixel.rgb = frame.ambient;
    }
}

#endif
