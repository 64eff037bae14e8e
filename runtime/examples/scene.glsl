// The shaders of opengl.c, which puts southpaw.glsl before this text and defines VERTEX for the
// first stage. They also serve Vulkan. scene.hlsl is the same program.

#ifdef VULKAN
#define BIND(slot) layout(binding = slot)
#else
#define BIND(slot)
#endif

BIND(3) layout(std140) uniform Constants {  // `Constants` in frame.h says what each holds.
    PAW_MATRIX world, view, projection;
    vec4 scale[8], offset[8], color_uv[2], normal_uv[2];
    vec4 base_color, surface, packing, eye, to_sun, sun, ambient, picture;
} c;
BIND(0) uniform sampler2D color_map;
BIND(1) uniform sampler2D normal_map;
BIND(2) uniform sampler2D palette;

struct Surface {
    vec3 position, normal;
    vec4 tangent;
    vec2 uv;
    mat3 normal_matrix;
};

#ifdef VERTEX

layout(location = 0) in vec4 stored_position;
layout(location = 1) in vec4 stored_normal;
layout(location = 2) in vec4 stored_tangent;
layout(location = 3) in vec4 stored_uv;
layout(location = 4) in vec4 weights;
layout(location = 5) in vec4 more_weights;
layout(location = 6) in uvec4 joints;
layout(location = 7) in uvec4 more_joints;
layout(location = 8) in vec3 position_delta;
layout(location = 9) in vec3 normal_delta;
layout(location = 0) out Surface s;

mat4 joint(uint index) {
    int at = int(c.packing.w) + int(index);
    return paw_rows(texelFetch(palette, ivec2(0, at), 0), texelFetch(palette, ivec2(1, at), 0),
                    texelFetch(palette, ivec2(2, at), 0), texelFetch(palette, ivec2(3, at), 0));
}

mat4 skin(uvec4 joints, vec4 weights) {
    return paw_skin(joint(joints.x), joint(joints.y), joint(joints.z), joint(joints.w), weights);
}

void main() {
    vec3 position = paw_decode(stored_position, c.scale[0], c.offset[0]).xyz;
    vec3 normal = paw_decode(stored_normal, c.scale[1], c.offset[1]).xyz;
    vec4 tangent = paw_decode(stored_tangent, c.scale[2], c.offset[2]);
    normal = c.packing.x > 0 ? paw_unfold(normal.xy) : normal;
    tangent.xyz = c.packing.y > 0 ? paw_unfold(tangent.xy) : tangent.xyz;
    mat4 world = (skin(joints, paw_decode(weights, c.scale[4], c.offset[4])) +
                  skin(more_joints, paw_decode(more_weights, c.scale[5], c.offset[5]))) * c.world;

    s.position = paw_transform(vec4(paw_morph(position, position_delta, 1), 1), world).xyz;
    s.normal = normalize(paw_morph(normal, normal_delta, 1));
    s.tangent = tangent;
    s.uv = paw_decode(stored_uv, c.scale[3], c.offset[3]).xy;
    s.normal_matrix = paw_normal_matrix(world);
    gl_Position = paw_transform(paw_transform(vec4(s.position, 1), c.view), c.projection);
}

#else

layout(location = 0) in Surface s;
layout(location = 0) out vec4 pixel;

vec2 mapped(vec4 to_u, vec4 to_v) {
    return vec2(dot(vec3(s.uv, 1), to_u.xyz), dot(vec3(s.uv, 1), to_v.xyz));
}

vec3 srgb(vec3 light) {
    return mix(light * 12.92, 1.055 * pow(light, vec3(1 / 2.4)) - 0.055, step(0.0031308, light));
}

vec3 lit(vec3 color, vec3 normal) {
    float metallic = c.surface.x, roughness = max(c.surface.y, 0.1);
    vec3 to_eye = normalize(c.eye.xyz - s.position), to_sun = c.to_sun.xyz;
    vec3 head_on = mix(vec3(c.picture.w), color, metallic);
    vec3 gloss = paw_fresnel(head_on, dot(normalize(to_eye + to_sun), to_sun));
    gloss *= paw_highlight(normal, vec3(0), to_eye, to_sun, roughness, 0);
    vec3 sun = c.sun.rgb * max(dot(normal, to_sun), 0);
    vec3 sky = c.ambient.rgb * (0.75 + 0.25 * normal.y);
    return (color * (1 - metallic) / 3.14159265 + gloss) * sun + color * sky;
}

void main() {
    vec4 color = c.base_color * texture(color_map, mapped(c.color_uv[0], c.color_uv[1]));
    vec3 texel = texture(normal_map, mapped(c.normal_uv[0], c.normal_uv[1])).rgb;
    texel = c.packing.z > 0 ? paw_rebuild_blue(texel.xy) : texel;
    vec3 normal = paw_normal_map(texel, c.surface.z, s.normal, s.tangent);
    normal = paw_transform_normal(normal, s.normal_matrix) * (gl_FrontFacing ? 1 : -1);
    float depth = paw_linear_depth(gl_FragCoord.z, c.projection, c.picture.xy);
    if (color.a < c.surface.w) discard;

    vec3 shown = srgb(c.picture.z == 0 ? lit(color.rgb, normal) : color.rgb);
    shown = c.picture.z == 2 ? normal * 0.5 + 0.5 : shown;
    shown = c.picture.z == 3 ? vec3(floor(depth) / 255, fract(depth), 0) : shown;
    pixel = vec4(shown, 1);
}

#endif
