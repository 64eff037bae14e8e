// Southpaw's shader functions for GLSL: desktop 1.20 and later, ES, WebGL and Vulkan. MIT licence.
// Put this text after your #version line. southpaw.hlsl, .wgsl and .metal have the same names.
//
// Vectors are rows, so products read `v * M`. GLSL reads 16 floats column by column, so transpose
// each matrix on upload, as the target's flag says. Do not declare layout(row_major).
//
// To keep an `M * v` shader, upload without transposing. paw_decode, paw_unfold, paw_morph,
// paw_skin, paw_normal_matrix, paw_rebuild_blue and paw_normal_map then work as they are.
#ifndef SOUTHPAW_GLSL
#define SOUTHPAW_GLSL

#ifdef GL_ES
precision highp float;
#endif

// Declares a uniform matrix with the packing that the transpose flag assumes.
#define PAW_MATRIX mat4

// A matrix from its four stored rows, such as an instance's attributes. These are never transposed.
mat4 paw_rows(vec4 a, vec4 b, vec4 c, vec4 d) {
    return mat4(a.x, b.x, c.x, d.x, a.y, b.y, c.y, d.y, a.z, b.z, c.z, d.z, a.w, b.w, c.w, d.w);
}

// A point (w = 1) or a direction (w = 0) through a world, view or projection matrix.
vec4 paw_transform(vec4 v, mat4 m) {
    return v * m;
}

// The inverse transpose of `world`, up to a positive factor. It is right for mirrored nodes too.
mat3 paw_normal_matrix(mat4 world) {
    vec3 a = world[0].xyz, b = world[1].xyz, c = world[2].xyz;
    return mat3(cross(b, c), cross(c, a), cross(a, b)) * (dot(a, cross(b, c)) < 0.0 ? -1.0 : 1.0);
}

// An object-space normal as a unit vector in the world.
vec3 paw_transform_normal(vec3 normal, mat3 normal_matrix) {
    return normalize(normal * normal_matrix);
}

// A stream's value, from what the input assembler read and the stream's scale and offset.
vec4 paw_decode(vec4 element, vec4 scale, vec4 offset) {
    return element * scale + offset;
}

// The unit vector of an OCTAHEDRAL stream, from the decoded x and y.
vec3 paw_unfold(vec2 folded) {
    float z = 1.0 - abs(folded.x) - abs(folded.y);
    vec2 side = step(0.0, folded) * 2.0 - 1.0;
    return normalize(vec3(folded + side * min(z, 0.0), z));
}

// A position or normal with one morph's delta. Morph before the skin; then normalise a normal.
vec3 paw_morph(vec3 value, vec3 delta, float weight) {
    return value + delta * weight;
}

// A vertex's world matrix, from its joints' skinning matrices. For eight joints, add two results.
mat4 paw_skin(mat4 a, mat4 b, mat4 c, mat4 d, vec4 weights) {
    return a * weights.x + b * weights.y + c * weights.z + d * weights.w;
}

// The whole texel of a BC5 normal map, which stores only red and green.
vec3 paw_rebuild_blue(vec2 texel) {
    vec2 slope = texel * 2.0 - 1.0;
    return vec3(texel, 0.5 + 0.5 * sqrt(max(1.0 - dot(slope, slope), 0.0)));
}

// Blender's Normal Map node. `normal` and `tangent` are in object space, interpolated and not
// normalised again. Pass the result to paw_transform_normal.
vec3 paw_normal_map(vec3 texel, float strength, vec3 normal, vec4 tangent) {
    vec3 bump = texel * 2.0 - 1.0;
    vec3 bitangent = cross(normal, tangent.xyz) * tangent.w;
    vec3 across = (tangent.xyz * bump.x + bitangent * bump.y) * strength;
    return normalize(across + normal * mix(1.0, bump.z, clamp(strength, 0.0, 1.0)));
}

// Metres along the camera's +Z, from a depth buffer's value and the target's depth range.
// It holds for orthographic, reversed and infinite projections too.
float paw_linear_depth(float depth, mat4 projection, vec2 depth_range) {
    float clip = mix(depth_range.x, depth_range.y, depth);
    vec4 z = projection[2], w = projection[3];
    return (z.w - clip * w.w) / (clip * w.z - z.z);
}

// The reflectance head-on (F0) of a surface with this index of refraction.
float paw_reflectance(float ior) {
    float ratio = (ior - 1.0) / (ior + 1.0);
    return ratio * ratio;
}

// The reflectance at an angle with this cosine, by Schlick's approximation.
vec3 paw_fresnel(vec3 head_on, float cosine) {
    return head_on + (1.0 - head_on) * pow(clamp(1.0 - cosine, 0.0, 1.0), 5.0);
}

// The GGX lobe, to be multiplied by paw_fresnel and the light's cosine. Anisotropy stretches it
// along `tangent`, which may be zero if there is none. All vectors have unit length.
float paw_highlight(vec3 normal, vec3 tangent, vec3 to_eye, vec3 to_light, float roughness,
                    float anisotropy) {
    vec3 halfway = normalize(to_eye + to_light);
    float alpha2 = pow(max(roughness, 0.03), 4.0);
    float aspect2 = 1.0 - 0.9 * anisotropy;
    float along = dot(halfway, tangent);
    float up = dot(halfway, normal);
    float across2 = max(1.0 - along * along - up * up, 0.0);
    float spread = along * along * aspect2 + across2 / aspect2 + up * up * alpha2;
    float eye = max(dot(normal, to_eye), 0.05);
    float light = max(dot(normal, to_light), 0.05);
    float masking = light * sqrt(mix(eye * eye, 1.0, alpha2)) +
                    eye * sqrt(mix(light * light, 1.0, alpha2));
    return alpha2 / (6.2831853 * spread * spread * masking);
}

// A sheen lobe (Estevez and Kulla's, with Neubelt's visibility), to be multiplied by the sheen's
// weight and tint and the light's cosine. It only resembles Blender's.
float paw_sheen(vec3 normal, vec3 to_eye, vec3 to_light, float roughness) {
    float up = dot(normal, normalize(to_eye + to_light));
    float power = 1.0 / max(roughness * roughness, 0.01);
    float eye = max(dot(normal, to_eye), 0.05);
    float light = max(dot(normal, to_light), 0.05);
    float fibres = (2.0 + power) * pow(max(1.0 - up * up, 0.0001), 0.5 * power) / 6.2831853;
    return fibres / (4.0 * (eye + light - eye * light));
}

// What takes the place of paw_reflectance under a thin film, at one wavelength for each colour.
vec3 paw_thin_film(float nanometres, float film_ior, float ior, float cosine) {
    float outer = (1.0 - film_ior) / (1.0 + film_ior);
    float inner = (film_ior - ior) / (film_ior + ior);
    float path = 2.0 * nanometres * sqrt(max(film_ior * film_ior - 1.0 + cosine * cosine, 0.0));
    vec3 wave = 2.0 * outer * inner * cos(6.2831853 * path / vec3(610.0, 550.0, 460.0));
    return (outer * outer + inner * inner + wave) / (1.0 + outer * outer * inner * inner + wave);
}

// The share of light that is left after so many metres inside a volume.
vec3 paw_absorption(vec3 absorption, float metres) {
    return exp(-absorption * metres);
}

#endif
