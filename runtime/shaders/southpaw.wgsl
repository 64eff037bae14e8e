// Southpaw's shader functions for WGSL. MIT licence.
// Put this text before your own. southpaw.glsl, .hlsl and .metal have the same names.
//
// Vectors are rows, so products read `v * M`. WGSL reads 16 floats column by column, so transpose
// each matrix on upload, as the target's flag says.

// Declares a uniform matrix with the packing that the transpose flag assumes.
alias PAW_MATRIX = mat4x4f;

// A matrix from its four stored rows, such as an instance's attributes. These are never transposed.
fn paw_rows(a: vec4f, b: vec4f, c: vec4f, d: vec4f) -> mat4x4f {
    return transpose(mat4x4f(a, b, c, d));
}

// A point (w = 1) or a direction (w = 0) through a world, view or projection matrix.
fn paw_transform(v: vec4f, m: mat4x4f) -> vec4f {
    return v * m;
}

// The inverse transpose of `world`, up to a positive factor. It is right for mirrored nodes too.
fn paw_normal_matrix(world: mat4x4f) -> mat3x3f {
    let a = world[0].xyz;
    let b = world[1].xyz;
    let c = world[2].xyz;
    let mirror = select(1.0, -1.0, dot(a, cross(b, c)) < 0.0);
    return mat3x3f(cross(b, c), cross(c, a), cross(a, b)) * mirror;
}

// An object-space normal as a unit vector in the world.
fn paw_transform_normal(normal: vec3f, normal_matrix: mat3x3f) -> vec3f {
    return normalize(normal * normal_matrix);
}

// A stream's value, from what the input assembler read and the stream's scale and offset.
fn paw_decode(element: vec4f, scale: vec4f, offset: vec4f) -> vec4f {
    return element * scale + offset;
}

// The unit vector of an OCTAHEDRAL stream, from the decoded x and y.
fn paw_unfold(folded: vec2f) -> vec3f {
    let z = 1.0 - abs(folded.x) - abs(folded.y);
    let side = step(vec2f(0.0), folded) * 2.0 - 1.0;
    return normalize(vec3f(folded + side * min(z, 0.0), z));
}

// A position or normal with one morph's delta. Morph before the skin; then normalise a normal.
fn paw_morph(value: vec3f, delta: vec3f, weight: f32) -> vec3f {
    return value + delta * weight;
}

// A vertex's world matrix, from its joints' skinning matrices. For eight joints, add two results.
fn paw_skin(a: mat4x4f, b: mat4x4f, c: mat4x4f, d: mat4x4f, weights: vec4f) -> mat4x4f {
    return a * weights.x + b * weights.y + c * weights.z + d * weights.w;
}

// The whole texel of a BC5 normal map, which stores only red and green.
fn paw_rebuild_blue(texel: vec2f) -> vec3f {
    let slope = texel * 2.0 - 1.0;
    return vec3f(texel, 0.5 + 0.5 * sqrt(max(1.0 - dot(slope, slope), 0.0)));
}

// Blender's Normal Map node. `normal` and `tangent` are in object space, interpolated and not
// normalised again. Pass the result to paw_transform_normal.
fn paw_normal_map(texel: vec3f, strength: f32, normal: vec3f, tangent: vec4f) -> vec3f {
    let bump = texel * 2.0 - 1.0;
    let bitangent = cross(normal, tangent.xyz) * tangent.w;
    let across = (tangent.xyz * bump.x + bitangent * bump.y) * strength;
    return normalize(across + normal * mix(1.0, bump.z, saturate(strength)));
}

// Metres along the camera's +Z, from a depth buffer's value and the target's depth range.
// It holds for orthographic, reversed and infinite projections too.
fn paw_linear_depth(depth: f32, projection: mat4x4f, depth_range: vec2f) -> f32 {
    let clip = mix(depth_range.x, depth_range.y, depth);
    let z = projection[2];
    let w = projection[3];
    return (z.w - clip * w.w) / (clip * w.z - z.z);
}

// The reflectance head-on (F0) of a surface with this index of refraction.
fn paw_reflectance(ior: f32) -> f32 {
    let ratio = (ior - 1.0) / (ior + 1.0);
    return ratio * ratio;
}

// The reflectance at an angle with this cosine, by Schlick's approximation.
fn paw_fresnel(head_on: vec3f, cosine: f32) -> vec3f {
    return head_on + (1.0 - head_on) * pow(clamp(1.0 - cosine, 0.0, 1.0), 5.0);
}

// The GGX lobe, to be multiplied by paw_fresnel and the light's cosine. Anisotropy stretches it
// along `tangent`, which may be zero if there is none. All vectors have unit length.
fn paw_highlight(normal: vec3f, tangent: vec3f, to_eye: vec3f, to_light: vec3f, roughness: f32,
                 anisotropy: f32) -> f32 {
    let halfway = normalize(to_eye + to_light);
    let alpha2 = pow(max(roughness, 0.03), 4.0);
    let aspect2 = 1.0 - 0.9 * anisotropy;
    let along = dot(halfway, tangent);
    let up = dot(halfway, normal);
    let across2 = max(1.0 - along * along - up * up, 0.0);
    let spread = along * along * aspect2 + across2 / aspect2 + up * up * alpha2;
    let eye = max(dot(normal, to_eye), 0.05);
    let light = max(dot(normal, to_light), 0.05);
    let masking = light * sqrt(mix(eye * eye, 1.0, alpha2)) +
                  eye * sqrt(mix(light * light, 1.0, alpha2));
    return alpha2 / (6.2831853 * spread * spread * masking);
}

// A sheen lobe (Estevez and Kulla's, with Neubelt's visibility), to be multiplied by the sheen's
// weight and tint and the light's cosine. It only resembles Blender's.
fn paw_sheen(normal: vec3f, to_eye: vec3f, to_light: vec3f, roughness: f32) -> f32 {
    let up = dot(normal, normalize(to_eye + to_light));
    let power = 1.0 / max(roughness * roughness, 0.01);
    let eye = max(dot(normal, to_eye), 0.05);
    let light = max(dot(normal, to_light), 0.05);
    let fibres = (2.0 + power) * pow(max(1.0 - up * up, 0.0001), 0.5 * power) / 6.2831853;
    return fibres / (4.0 * (eye + light - eye * light));
}

// What takes the place of paw_reflectance under a thin film, at one wavelength for each colour.
fn paw_thin_film(nanometres: f32, film_ior: f32, ior: f32, cosine: f32) -> vec3f {
    let outer = (1.0 - film_ior) / (1.0 + film_ior);
    let inner = (film_ior - ior) / (film_ior + ior);
    let path = 2.0 * nanometres * sqrt(max(film_ior * film_ior - 1.0 + cosine * cosine, 0.0));
    let wave = 2.0 * outer * inner * cos(6.2831853 * path / vec3f(610.0, 550.0, 460.0));
    return (outer * outer + inner * inner + wave) / (1.0 + outer * outer * inner * inner + wave);
}

// The share of light that is left after so many metres inside a volume.
fn paw_absorption(absorption: vec3f, metres: f32) -> vec3f {
    return exp(-absorption * metres);
}
