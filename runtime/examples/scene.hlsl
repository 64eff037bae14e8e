// The shaders of d3d11.c, which puts southpaw.hlsl before this text. They also serve Direct3D 9
// and 12. scene.glsl is the same program.

struct Constants {  // `Constants` in frame.h says what each holds.
    PAW_MATRIX world;
    PAW_MATRIX view;
    PAW_MATRIX projection;
    float4 scale[8], offset[8], color_uv[2], normal_uv[2];
    float4 base_color, surface, packing, eye, to_sun, sun, ambient, picture;
};
Constants c : register(c0);

#ifndef SAMPLE  // Direct3D 9 has to define these in its own way.
Texture2D color_map : register(t0), normal_map : register(t1), palette : register(t2);
SamplerState repeat : register(s0);
#define JOINTS uint4
#define SAMPLE(map, uv) map.Sample(repeat, uv)
#define ROW(at, row) palette.Load(int3(row, at, 0))
#define JOINT(at) paw_rows(ROW(at, 0), ROW(at, 1), ROW(at, 2), ROW(at, 3))
#define FACING float4 unused : SV_Position, bool facing : SV_IsFrontFace
#define IS_FRONT facing
#endif

struct Vertex {
    float4 position : TEXCOORD0, normal : TEXCOORD1, tangent : TEXCOORD2, uv : TEXCOORD3;
    float4 weights : TEXCOORD4, more_weights : TEXCOORD5;
    JOINTS joints : TEXCOORD6, more_joints : TEXCOORD7;
    float3 position_delta : TEXCOORD8, normal_delta : TEXCOORD9;
};

struct Surface {
    float3 position : TEXCOORD0, normal : TEXCOORD1;
    float4 tangent : TEXCOORD2, uv_and_clip : TEXCOORD3;  // Direct3D 9 has no pixel depth to read.
    float3x3 normal_matrix : TEXCOORD4;
};

// Wine's compiler mixes up the matrices of two calls in one expression, so each has a name.
float4x4 skin(float4 joints, float4 weights) {
    float4 at = c.packing.w + joints;
    float4x4 x = JOINT(at.x), y = JOINT(at.y), z = JOINT(at.z), w = JOINT(at.w);
    return paw_skin(x, y, z, w, weights);
}

void place(Vertex v, float4x4 world, out Surface s, out float4 clip_position) {
    float3 position = paw_decode(v.position, c.scale[0], c.offset[0]).xyz;
    float3 normal = paw_decode(v.normal, c.scale[1], c.offset[1]).xyz;
    float4 tangent = paw_decode(v.tangent, c.scale[2], c.offset[2]);
    normal = c.packing.x > 0 ? paw_unfold(normal.xy) : normal;
    tangent.xyz = c.packing.y > 0 ? paw_unfold(tangent.xy) : tangent.xyz;

    s.position = paw_transform(float4(paw_morph(position, v.position_delta, 1), 1), world).xyz;
    s.normal = normalize(paw_morph(normal, v.normal_delta, 1));
    s.tangent = tangent;
    s.normal_matrix = paw_normal_matrix(world);
    clip_position = paw_transform(paw_transform(float4(s.position, 1), c.view), c.projection);
    s.uv_and_clip = float4(paw_decode(v.uv, c.scale[3], c.offset[3]).xy, clip_position.zw);
}

void vertex(Vertex v, out Surface s, out float4 clip_position : SV_Position) {
    float4x4 first = skin(v.joints, paw_decode(v.weights, c.scale[4], c.offset[4]));
    float4x4 more = skin(v.more_joints, paw_decode(v.more_weights, c.scale[5], c.offset[5]));
    place(v, mul(first + more, c.world), s, clip_position);
}

float2 mapped(float2 uv, float4 to_u, float4 to_v) {
    return float2(dot(float3(uv, 1), to_u.xyz), dot(float3(uv, 1), to_v.xyz));
}

float3 srgb(float3 light) {
    return lerp(light * 12.92, 1.055 * pow(abs(light), 1 / 2.4) - 0.055, step(0.0031308, light));
}

float3 lit(float3 color, float3 normal, float3 position) {
    float metallic = c.surface.x, roughness = max(c.surface.y, 0.1);
    float3 to_eye = normalize(c.eye.xyz - position), to_sun = c.to_sun.xyz;
    float3 head_on = lerp(c.picture.w, color, metallic);
    float3 gloss = paw_fresnel(head_on, dot(normalize(to_eye + to_sun), to_sun));
    gloss *= paw_highlight(normal, float3(0, 0, 0), to_eye, to_sun, roughness, 0);
    float3 sun = c.sun.rgb * max(dot(normal, to_sun), 0);
    float3 sky = c.ambient.rgb * (0.75 + 0.25 * normal.y);
    return (color * (1 - metallic) / 3.14159265 + gloss) * sun + color * sky;
}

float4 pixel(Surface s, FACING) : SV_Target {
    float2 uv = s.uv_and_clip.xy;
    float4 color = c.base_color * SAMPLE(color_map, mapped(uv, c.color_uv[0], c.color_uv[1]));
    float3 texel = SAMPLE(normal_map, mapped(uv, c.normal_uv[0], c.normal_uv[1])).rgb;
    texel = c.packing.z > 0 ? paw_rebuild_blue(texel.xy) : texel;
    float3 normal = paw_normal_map(texel, c.surface.z, s.normal, s.tangent);
    normal = paw_transform_normal(IS_FRONT ? normal : -normal, s.normal_matrix);
    float depth = paw_linear_depth(s.uv_and_clip.z / s.uv_and_clip.w, c.projection, c.picture.xy);
    clip(color.aaaa - c.surface.w);  // Wine's shader model 3 tests all four components.

    float3 shown = srgb(c.picture.z == 0 ? lit(color.rgb, normal, s.position) : color.rgb);
    shown = c.picture.z == 2 ? normal * 0.5 + 0.5 : shown;
    shown = c.picture.z == 3 ? float3(floor(depth) / 255, frac(depth), 0) : shown;
    return float4(shown, 1);
}
