// The preview's shaders for WebGPU. scene.glsl is the same program, and also has the viewer's
// views. shaders.py says what the two uniform blocks hold, and puts southpaw.wgsl, the INPUT_ and
// SHOW_ numbers, the maps' bindings and sample_maps() before this text.

struct Map {
    to_u: vec3f, uv_set: i32, to_v: vec3f, border: i32, channel: vec4f, two_channels: i32,
}
struct Input { factor: vec3f, map: i32 }

struct Frame {
    view: PAW_MATRIX, projection: PAW_MATRIX, to_sky: PAW_MATRIX,
    eye: vec3f, exposure: f32,
    ambient: vec3f, sky_levels: f32,
    depth_range: vec2f, show: i32, light_count: i32,
}

struct Surface {
    scale: array<vec4f, 10>, offset: array<vec4f, 10>,
    maps: array<Map, 12>,
    inputs: array<Input, INPUT_COUNT>,
    alpha_cutoff: f32,
    blends_alpha: i32, unlit: i32, is_sky: i32,
    folded_normal: i32, folded_tangent: i32, srgb_color: i32,
    vertex_color: i32, vertex_alpha: i32, vertex_emission: i32,
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var<uniform> surface: Surface;
@group(0) @binding(2) var palette: texture_2d<f32>;
@group(0) @binding(3) var environment: texture_2d<f32>;
@group(0) @binding(4) var environment_sampler: sampler;

const PI = 3.14159265;
const SOLID = 0.99;  // From this opacity up, a surface hides what lies behind it.
const LEAST_ROUGHNESS = 0.1;  // A light has no size here, so a mirror would not show it.

struct Vertex {
    @builtin(vertex_index) index: u32, @builtin(instance_index) entry: u32,
    @location(0) position: vec4f, @location(1) normal: vec4f,
    @location(2) tangent: vec4f, @location(3) color: vec4f,
    @location(4) weights: vec4f, @location(5) more_weights: vec4f,
    @location(6) uv0: vec4f, @location(7) uv1: vec4f,
    @location(8) uv2: vec4f, @location(9) uv3: vec4f,
    @location(10) joints: vec4u, @location(11) more_joints: vec4u,
    @location(12) position_delta: vec3f, @location(13) normal_delta: vec3f,
}

struct Point {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f, @location(1) normal: vec3f,
    @location(2) tangent: vec4f, @location(3) paint: vec4f,
    @location(4) uv01: vec4f, @location(5) uv23: vec4f,
    // The columns of the normal matrix.
    @location(6) x: vec3f, @location(7) y: vec3f, @location(8) z: vec3f,
}

// The Principled surface at one pixel.
struct Shading {
    normal: vec3f, tangent: vec3f, to_eye: vec3f, color: vec3f, head_on: vec3f,
    coat_normal: vec3f, coat_tint: vec3f, sheen: vec3f,
    metallic: f32, roughness: f32, anisotropy: f32, glass: f32,
    coat: f32, coat_head_on: f32, coat_roughness: f32, sheen_roughness: f32,
}

var<private> point: Point;
var<private> texels: array<vec3f, 13>;  // Of each map. The first is white, for no map.

fn palette_row(entry: u32, row: u32) -> vec4f {
    return textureLoad(palette, vec2u(entry % 1024 * 4 + row, entry / 1024), 0);
}

fn decoded(element: vec4f, slot: i32) -> vec4f {
    return paw_decode(element, surface.scale[slot], surface.offset[slot]);
}

fn matrix(at: u32) -> mat4x4f {
    return paw_rows(palette_row(at, 0), palette_row(at, 1), palette_row(at, 2), palette_row(at, 3));
}

fn skin(four: vec4u, shares: vec4f) -> mat4x4f {
    return paw_skin(matrix(four.x), matrix(four.y), matrix(four.z), matrix(four.w), shares);
}

fn linear(srgb: vec3f) -> vec3f {
    let curved = pow((abs(srgb) + 0.055) / 1.055, vec3f(2.4));
    return select(srgb / 12.92, curved, srgb > vec3f(0.04045));
}

// The sky is one triangle that covers the picture. Its position is the direction of view.
fn place_sky(index: u32) -> Point {
    let corner = vec2f(f32(index == 1), f32(index == 2)) * 4 - 1;
    let lens = frame.projection;
    let slope = (corner - vec2f(lens[0].z, lens[1].z)) / vec2f(lens[0].x, lens[1].y) * lens[3].z;
    var placed: Point;
    placed.position = (frame.view * vec4f(slope, 1, 0)).xyz;
    placed.clip = vec4f(corner, 0.5, 1);
    return placed;
}

@vertex fn vertex(v: Vertex) -> Point {
    if surface.is_sky != 0 { return place_sky(v.index); }
    let position = paw_morph(decoded(v.position, 0).xyz, v.position_delta, 1);
    var normal = decoded(v.normal, 1).xyz;
    var tangent = decoded(v.tangent, 2);
    var paint = decoded(v.color, 3);
    if surface.folded_normal != 0 { normal = paw_unfold(normal.xy); }
    if surface.folded_tangent != 0 { tangent = vec4f(paw_unfold(tangent.xy), tangent.w); }
    if surface.srgb_color != 0 { paint = vec4f(linear(paint.rgb), paint.a); }
    let world = skin(v.joints + v.entry, decoded(v.weights, 4)) +
                skin(v.more_joints + v.entry, decoded(v.more_weights, 5));
    let normal_matrix = paw_normal_matrix(world);
    let placed = paw_transform(vec4f(position, 1), world).xyz;

    return Point(
        paw_transform(paw_transform(vec4f(placed, 1), frame.view), frame.projection),
        placed, normalize(paw_morph(normal, v.normal_delta, 1)), tangent, paint,
        vec4f(decoded(v.uv0, 6).xy, decoded(v.uv1, 7).xy),
        vec4f(decoded(v.uv2, 8).xy, decoded(v.uv3, 9).xy),
        normal_matrix[0], normal_matrix[1], normal_matrix[2],
    );
}

fn sampled(image: texture_2d<f32>, rule: sampler, map: Map) -> vec3f {
    let pair = select(point.uv23, point.uv01, map.uv_set < 2);
    let stored = vec3f(select(pair.zw, pair.xy, map.uv_set % 2 == 0), 1);
    let uv = vec2f(dot(stored, map.to_u), dot(stored, map.to_v));
    var texel = textureSample(image, rule, uv);
    if map.border != 0 && any(uv != saturate(uv)) { texel = vec4f(0); }
    if map.two_channels != 0 { return paw_rebuild_blue(texel.xy); }
    return select(vec3f(dot(texel, map.channel)), texel.rgb, all(map.channel == vec4f(0)));
}

fn texel_of(name: i32) -> vec3f { return texels[surface.inputs[name].map]; }
fn color_of(name: i32) -> vec3f { return surface.inputs[name].factor * texel_of(name); }
fn number_of(name: i32) -> f32 { return color_of(name).x; }
fn painted(on: i32) -> vec4f { return select(vec4f(1), point.paint, on != 0); }

fn normal_of(name: i32, front: bool) -> vec3f {
    let strength = select(0, surface.inputs[name].factor.x, surface.inputs[name].map > 0);
    let bent = paw_normal_map(texel_of(name), strength, point.normal, point.tangent);
    let normal = paw_transform_normal(bent, mat3x3f(point.x, point.y, point.z));
    return select(-normal, normal, front);
}

fn shading(front: bool) -> Shading {
    var here: Shading;
    here.normal = normal_of(INPUT_NORMAL, front);
    // An orthographic camera looks the same way everywhere.
    let perspective = frame.projection[3].z != 0;
    here.to_eye = normalize(select(-frame.view[2].xyz, frame.eye - point.position, perspective));
    here.color = color_of(INPUT_BASE_COLOR) * painted(surface.vertex_color).rgb;
    here.metallic = number_of(INPUT_METALLIC);
    here.roughness = number_of(INPUT_ROUGHNESS);
    here.glass = number_of(INPUT_TRANSMISSION) * (1 - here.metallic);
    if point.tangent.w != 0 {
        let along = point.tangent.xyz * mat3x3f(point.x, point.y, point.z);
        let across = normalize(cross(here.normal, along));
        let turn = 2 * PI * number_of(INPUT_ANISOTROPY_ROTATION);
        here.tangent = cross(across, here.normal) * cos(turn) - across * sin(turn);
        here.anisotropy = saturate(number_of(INPUT_ANISOTROPY));
    }
    here.coat = number_of(INPUT_COAT);
    here.coat_normal = normal_of(INPUT_COAT_NORMAL, front);
    here.coat_head_on = paw_reflectance(number_of(INPUT_COAT_IOR));
    here.coat_roughness = number_of(INPUT_COAT_ROUGHNESS);
    here.coat_tint = mix(vec3f(1), color_of(INPUT_COAT_TINT), here.coat);
    here.sheen = number_of(INPUT_SHEEN) * color_of(INPUT_SHEEN_TINT);
    here.sheen_roughness = number_of(INPUT_SHEEN_ROUGHNESS);
    var head_on = paw_thin_film(number_of(INPUT_THIN_FILM_THICKNESS),
                                number_of(INPUT_THIN_FILM_IOR), max(number_of(INPUT_IOR), 0),
                                dot(here.normal, here.to_eye));
    head_on = saturate(head_on * number_of(INPUT_SPECULAR) * color_of(INPUT_SPECULAR_TINT));
    here.head_on = mix(head_on, here.color, here.metallic);
    return here;
}

// The environment in a direction, blurred by a share from 0 to 1.
fn sky(direction: vec3f, blur: f32) -> vec3f {
    let at = normalize(paw_transform(vec4f(direction, 0), frame.to_sky).xyz);
    let u = 0.5 - atan2(at.z, at.x + 1e-9) / (2 * PI);
    let v = clamp(acos(clamp(at.y, -1, 1)) / PI, 0.25 * blur, 1 - 0.25 * blur);
    let level = blur * frame.sky_levels;
    let texel = textureSampleLevel(environment, environment_sampler, vec2f(u, v), level);
    return frame.ambient * texel.rgb;
}

fn mirrored_sky(to_eye: vec3f, normal: vec3f, roughness: f32) -> vec3f {
    return sky(reflect(-to_eye, normal), sqrt(saturate(roughness)));
}

// A surface that hardly reflects head-on, as with no specular, does not at grazing angles either.
fn fresnel(head_on: vec3f, cosine: f32) -> vec3f {
    return mix(head_on, paw_fresnel(head_on, cosine), saturate(50 * head_on));
}

// What one light adds, without shadows. lights.py says what a light's four rows hold.
fn direct_light(light: u32, here: Shading) -> vec3f {
    let place = palette_row(light, 0);
    let axis = palette_row(light, 1);
    let power = palette_row(light, 2);
    let cone = palette_row(light, 3);
    let path = select(-axis.xyz, place.xyz - point.position, place.w > 0);
    let to_light = normalize(path);
    let aim = dot(-to_light, axis.xyz);
    let distance2 = dot(path, path);
    let share = smoothstep(cone.x, cone.y, aim) * select(1, aim, axis.w > 0);
    let reach = saturate(1 - distance2 * distance2 * cone.z * cone.z);
    let arriving = power.rgb * share * reach * reach / (distance2 + power.w);

    let facing = dot(normalize(here.to_eye + to_light), to_light);
    let lobe = paw_highlight(here.normal, here.tangent, here.to_eye, to_light,
                             max(here.roughness, LEAST_ROUGHNESS), here.anisotropy);
    var reflected = here.color * (1 - here.metallic - here.glass) / PI;
    reflected += fresnel(here.head_on, facing) * lobe;
    let coat = here.coat * fresnel(vec3f(here.coat_head_on), facing);
    let coat_lobe = paw_highlight(here.coat_normal, vec3f(0), here.to_eye, to_light,
                                  max(here.coat_roughness, LEAST_ROUGHNESS), 0);
    reflected = reflected * here.coat_tint * (1 - coat) + coat * coat_lobe;
    reflected += here.sheen * paw_sheen(here.normal, here.to_eye, to_light, here.sheen_roughness);
    return reflected * arriving * max(dot(here.normal, to_light), 0);
}

// What the world adds. Metal, glass and a coat mirror it.
fn ambient_light(here: Shading) -> vec3f {
    let around = sky(here.normal, 1);
    let mirrored = mirrored_sky(here.to_eye, here.normal, here.roughness);
    let facing = dot(here.normal, here.to_eye);
    var light = here.color * (1 - here.metallic - here.glass) * around;
    light += (here.color * here.metallic + here.glass * fresnel(here.head_on, facing)) * mirrored;
    let coat = here.coat * fresnel(vec3f(here.coat_head_on), dot(here.coat_normal, here.to_eye));
    let in_coat = mirrored_sky(here.to_eye, here.coat_normal, here.coat_roughness);
    light = light * here.coat_tint * (1 - coat) + coat * in_coat;
    light += here.sheen * around * 0.5 * pow(saturate(1 - facing), 3);
    let strength = surface.inputs[INPUT_OCCLUSION].factor.x;
    return light * (0.75 + 0.25 * here.normal.y) * mix(1, texel_of(INPUT_OCCLUSION).x, strength);
}

// `blending` is false while the solid parts are drawn.
fn shade(interpolated: Point, front: bool, blending: bool) -> vec4f {
    point = interpolated;
    texels[0] = vec3f(1);
    sample_maps();
    if surface.is_sky != 0 { return vec4f(sky(point.position, 0) * frame.exposure, 0); }
    let here = shading(front);
    var alpha = number_of(INPUT_ALPHA) * painted(surface.vertex_alpha).a;
    if alpha < surface.alpha_cutoff { discard; }
    alpha = select(1, saturate(alpha), surface.blends_alpha != 0);
    if frame.show == SHOW_LIT && !blending && alpha * (1 - here.glass) < SOLID { discard; }

    var light = color_of(INPUT_EMISSION) * painted(surface.vertex_emission).rgb;
    if frame.show == SHOW_COLOR { return vec4f(select(light, here.color, surface.unlit == 0), 1); }
    if frame.show == SHOW_NORMAL { return vec4f(here.normal * 0.5 + 0.5, 1); }
    if frame.show == SHOW_DEPTH {
        let depth = paw_linear_depth(point.clip.z, frame.projection, frame.depth_range);
        return vec4f(floor(depth) / 255, fract(depth), 0, 1);
    }
    if surface.unlit == 0 {
        light += ambient_light(here);
        for (var i = 0; i < frame.light_count; i++) { light += direct_light(u32(i), here); }
    }
    // Smooth glass shows what lies behind it, unbent. Its tint and frosting show the world.
    let mirrored = fresnel(here.head_on, dot(here.normal, here.to_eye));
    let passing = here.glass * here.color * (1 - mirrored);
    let clear = min(passing.r, min(passing.g, passing.b)) * (1 - here.roughness);
    light = (light + (passing - clear) * frame.ambient) * frame.exposure;
    return select(vec4f(light, 1), vec4f(light, 1 - clear) * alpha, blending);
}

@fragment fn solid(at: Point, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    return shade(at, front, false);
}

@fragment fn blended(at: Point, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    return shade(at, front, true);
}
