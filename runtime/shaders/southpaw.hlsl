// Southpaw's shader functions for HLSL: shader model 3 and later. MIT licence.
// southpaw.glsl, .wgsl and .metal have the same names.
//
// Vectors are rows, so products read `mul(v, M)`. Declare each matrix in a constant buffer as
// PAW_MATRIX and upload it as stored. A plain float4x4 is column-major, and needs the opposite of
// the target's transpose flag.
#ifndef SOUTHPAW_HLSL
#define SOUTHPAW_HLSL

// Declares a uniform matrix with the packing that the transpose flag assumes.
#define PAW_MATRIX row_major float4x4

// A matrix from its four stored rows, such as an instance's attributes. These are never transposed.
float4x4 paw_rows(float4 a, float4 b, float4 c, float4 d) {
    return float4x4(a, b, c, d);
}

// A point (w = 1) or a direction (w = 0) through a world, view or projection matrix.
float4 paw_transform(float4 v, float4x4 m) {
    return mul(v, m);
}

// The inverse transpose of `world`, up to a positive factor. It is right for mirrored nodes too.
float3x3 paw_normal_matrix(float4x4 world) {
    float3 a = world[0].xyz, b = world[1].xyz, c = world[2].xyz;
    float mirror = dot(a, cross(b, c)) < 0.0 ? -1.0 : 1.0;
    return float3x3(cross(b, c), cross(c, a), cross(a, b)) * mirror;
}

// An object-space normal as a unit vector in the world.
float3 paw_transform_normal(float3 normal, float3x3 normal_matrix) {
    return normalize(mul(normal, normal_matrix));
}

// A stream's value, from what the input assembler read and the stream's scale and offset.
float4 paw_decode(float4 element, float4 scale, float4 offset) {
    return element * scale + offset;
}

// The unit vector of an OCTAHEDRAL stream, from the decoded x and y.
float3 paw_unfold(float2 folded) {
    float z = 1.0 - abs(folded.x) - abs(folded.y);
    float2 side = step(0.0, folded) * 2.0 - 1.0;
    return normalize(float3(folded + side * min(z, 0.0), z));
}

// A position or normal with one morph's delta. Morph before the skin; then normalise a normal.
float3 paw_morph(float3 value, float3 delta, float weight) {
    return value + delta * weight;
}

// A vertex's world matrix, from its joints' skinning matrices. For eight joints, add two results.
float4x4 paw_skin(float4x4 a, float4x4 b, float4x4 c, float4x4 d, float4 weights) {
    return a * weights.x + b * weights.y + c * weights.z + d * weights.w;
}

// The whole texel of a BC5 normal map, which stores only red and green.
float3 paw_rebuild_blue(float2 texel) {
    float2 slope = texel * 2.0 - 1.0;
    return float3(texel, 0.5 + 0.5 * sqrt(max(1.0 - dot(slope, slope), 0.0)));
}

// Blender's Normal Map node. `normal` and `tangent` are in object space, interpolated and not
// normalised again. Pass the result to paw_transform_normal.
float3 paw_normal_map(float3 texel, float strength, float3 normal, float4 tangent) {
    float3 bump = texel * 2.0 - 1.0;
    float3 bitangent = cross(normal, tangent.xyz) * tangent.w;
    float3 across = (tangent.xyz * bump.x + bitangent * bump.y) * strength;
    return normalize(across + normal * lerp(1.0, bump.z, saturate(strength)));
}

// Metres along the camera's +Z, from a depth buffer's value and the target's depth range.
// It holds for orthographic, reversed and infinite projections too.
float paw_linear_depth(float depth, float4x4 projection, float2 depth_range) {
    float clip_z = lerp(depth_range.x, depth_range.y, depth);
    float4 z = projection[2], w = projection[3];
    return (w.z - clip_z * w.w) / (clip_z * z.w - z.z);
}

// The reflectance head-on (F0) of a surface with this index of refraction.
float paw_reflectance(float ior) {
    float ratio = (ior - 1.0) / (ior + 1.0);
    return ratio * ratio;
}

// The reflectance at an angle with this cosine, by Schlick's approximation.
float3 paw_fresnel(float3 head_on, float cosine) {
    return head_on + (1.0 - head_on) * pow(clamp(1.0 - cosine, 0.0, 1.0), 5.0);
}

// The GGX lobe, to be multiplied by paw_fresnel and the light's cosine. Anisotropy stretches it
// along `tangent`, which may be zero if there is none. All vectors have unit length.
float paw_highlight(float3 normal, float3 tangent, float3 to_eye, float3 to_light, float roughness,
                    float anisotropy) {
    float3 halfway = normalize(to_eye + to_light);
    float alpha2 = pow(max(roughness, 0.03), 4.0);
    float aspect2 = 1.0 - 0.9 * anisotropy;
    float along = dot(halfway, tangent);
    float up = dot(halfway, normal);
    float across2 = max(1.0 - along * along - up * up, 0.0);
    float spread = along * along * aspect2 + across2 / aspect2 + up * up * alpha2;
    float eye = max(dot(normal, to_eye), 0.05);
    float light = max(dot(normal, to_light), 0.05);
    float masking = light * sqrt(lerp(eye * eye, 1.0, alpha2)) +
                    eye * sqrt(lerp(light * light, 1.0, alpha2));
    return alpha2 / (6.2831853 * spread * spread * masking);
}

// A sheen lobe (Estevez and Kulla's, with Neubelt's visibility), to be multiplied by the sheen's
// weight and tint and the light's cosine. It only resembles Blender's.
float paw_sheen(float3 normal, float3 to_eye, float3 to_light, float roughness) {
    float up = dot(normal, normalize(to_eye + to_light));
    float power = 1.0 / max(roughness * roughness, 0.01);
    float eye = max(dot(normal, to_eye), 0.05);
    float light = max(dot(normal, to_light), 0.05);
    float fibres = (2.0 + power) * pow(max(1.0 - up * up, 0.0001), 0.5 * power) / 6.2831853;
    return fibres / (4.0 * (eye + light - eye * light));
}

// What takes the place of paw_reflectance under a thin film, at one wavelength for each colour.
float3 paw_thin_film(float nanometres, float film_ior, float ior, float cosine) {
    float outer = (1.0 - film_ior) / (1.0 + film_ior);
    float inner = (film_ior - ior) / (film_ior + ior);
    float path = 2.0 * nanometres * sqrt(max(film_ior * film_ior - 1.0 + cosine * cosine, 0.0));
    float3 wave = 2.0 * outer * inner * cos(6.2831853 * path / float3(610.0, 550.0, 460.0));
    return (outer * outer + inner * inner + wave) / (1.0 + outer * outer * inner * inner + wave);
}

// The share of light that is left after so many metres inside a volume.
float3 paw_absorption(float3 absorption, float metres) {
    return exp(-absorption * metres);
}

#endif
