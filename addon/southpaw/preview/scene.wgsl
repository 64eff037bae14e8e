// The preview's shaders for WebGPU. scene.glsl is the same program.

struct Constants {  // CONSTANTS in frame.py says what each holds.
    view: PAW_MATRIX, projection: PAW_MATRIX, to_sky: PAW_MATRIX,
    scale: array<vec4f, 10>, offset: array<vec4f, 10>,
    to_u: array<vec4f, 7>, to_v: array<vec4f, 7>, channel: array<vec4f, 7>,
    base_color: vec4f, surface: vec4f, reflectance: vec4f, emission: vec4f, switches: vec4f,
    palette: vec4f, eye: vec4f, ambient: vec4f, picture: vec4f,
}
@group(0) @binding(0) var<uniform> c: Constants;
@group(0) @binding(1) var palette: texture_2d<f32>;
@group(1) @binding(0) var map0: texture_2d<f32>;
@group(1) @binding(1) var sampler0: sampler;
@group(1) @binding(2) var map1: texture_2d<f32>;
@group(1) @binding(3) var sampler1: sampler;
@group(1) @binding(4) var map2: texture_2d<f32>;
@group(1) @binding(5) var sampler2: sampler;
@group(1) @binding(6) var map3: texture_2d<f32>;
@group(1) @binding(7) var sampler3: sampler;
@group(1) @binding(8) var map4: texture_2d<f32>;
@group(1) @binding(9) var sampler4: sampler;
@group(1) @binding(10) var map5: texture_2d<f32>;
@group(1) @binding(11) var sampler5: sampler;
@group(1) @binding(12) var map6: texture_2d<f32>;
@group(1) @binding(13) var sampler6: sampler;
@group(1) @binding(14) var map7: texture_2d<f32>;
@group(1) @binding(15) var sampler7: sampler;

struct Vertex {
    @location(0) position: vec4f, @location(1) normal: vec4f,
    @location(2) tangent: vec4f, @location(3) color: vec4f,
    @location(4) weights: vec4f, @location(5) more_weights: vec4f,
    @location(6) uv0: vec4f, @location(7) uv1: vec4f,
    @location(8) uv2: vec4f, @location(9) uv3: vec4f,
    @location(10) joints: vec4u, @location(11) more_joints: vec4u,
    @location(12) position_delta: vec3f, @location(13) normal_delta: vec3f,
}

struct Surface {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f, @location(1) normal: vec3f,
    @location(2) tangent: vec4f, @location(3) color: vec4f,
    @location(4) uv01: vec4f, @location(5) uv23: vec4f,
    // The columns of the normal matrix.
    @location(6) x: vec3f, @location(7) y: vec3f, @location(8) z: vec3f,
}

fn fetch(entry: u32, row: u32) -> vec4f {
    return textureLoad(palette, vec2u(entry % 1024 * 4 + row, entry / 1024), 0);
}

fn decoded(element: vec4f, slot: i32) -> vec4f {
    return paw_decode(element, c.scale[slot], c.offset[slot]);
}

fn joint(index: u32) -> mat4x4f {
    let at = u32(c.palette.x) + index;
    return paw_rows(fetch(at, 0), fetch(at, 1), fetch(at, 2), fetch(at, 3));
}

fn skin(four: vec4u, shares: vec4f) -> mat4x4f {
    return paw_skin(joint(four.x), joint(four.y), joint(four.z), joint(four.w), shares);
}

@vertex fn vertex(v: Vertex, @builtin(instance_index) instance: u32) -> Surface {
    let position = paw_morph(decoded(v.position, 0).xyz, v.position_delta, 1);
    var normal = decoded(v.normal, 1).xyz;
    var tangent = decoded(v.tangent, 2);
    var color = decoded(v.color, 3);
    let curved = pow((abs(color.rgb) + 0.055) / 1.055, vec3f(2.4));
    let linear = select(color.rgb / 12.92, curved, color.rgb > vec3f(0.04045));
    if c.switches.x > 0 { normal = paw_unfold(normal.xy); }
    if c.switches.y > 0 { tangent = vec4f(paw_unfold(tangent.xy), tangent.w); }
    if c.switches.w > 0 { color = vec4f(linear, color.a); }
    let world = skin(v.joints + instance, decoded(v.weights, 4)) +
                skin(v.more_joints + instance, decoded(v.more_weights, 5));
    let normal_matrix = paw_normal_matrix(world);
    let placed = paw_transform(vec4f(position, 1), world).xyz;

    return Surface(
        paw_transform(paw_transform(vec4f(placed, 1), c.view), c.projection),
        placed, normalize(paw_morph(normal, v.normal_delta, 1)), tangent, color,
        vec4f(decoded(v.uv0, 6).xy, decoded(v.uv1, 7).xy),
        vec4f(decoded(v.uv2, 8).xy, decoded(v.uv3, 9).xy),
        normal_matrix[0], normal_matrix[1], normal_matrix[2],
    );
}

fn read(s: Surface, map: texture_2d<f32>, rule: sampler, slot: i32) -> vec3f {
    var sets = array(s.uv01.xy, s.uv01.zw, s.uv23.xy, s.uv23.zw);
    let stored = vec3f(sets[i32(c.to_u[slot].w)], 1);
    let uv = vec2f(dot(stored, c.to_u[slot].xyz), dot(stored, c.to_v[slot].xyz));
    var texel = textureSample(map, rule, uv);
    if c.to_v[slot].w > 0 && any(uv != saturate(uv)) { texel = vec4f(0); }
    return select(vec3f(dot(texel, c.channel[slot])), texel.rgb, all(c.channel[slot] == vec4f(0)));
}

// The environment in a direction, with v kept `margin` away from the poles.
fn sky(direction: vec3f, level: f32, margin: f32) -> vec3f {
    let at = normalize(paw_transform(vec4f(direction, 0), c.to_sky).xyz);
    let u = 0.5 - atan2(at.z, at.x + 1e-9) / 6.2831853;
    let v = clamp(acos(clamp(at.y, -1, 1)) / 3.14159265, margin, 1 - margin);
    return c.ambient.rgb * textureSampleLevel(map7, sampler7, vec2f(u, v), level).rgb;
}

// Lambert and GGX, without shadows. lights.py says what a light's four rows hold.
fn reflected(light: u32, at: vec3f, color: vec3f, normal: vec3f, metallic: f32,
             roughness: f32) -> vec3f {
    let place = fetch(light, 0);
    let axis = fetch(light, 1);
    let power = fetch(light, 2);
    let cone = fetch(light, 3);
    let path = select(-axis.xyz, place.xyz - at, place.w > 0);
    let to_light = normalize(path);
    let aim = dot(-to_light, axis.xyz);
    let share = smoothstep(cone.x, cone.y, aim) * select(1, aim, axis.w > 0);
    let arriving = power.rgb * share / (dot(path, path) + power.w);

    let halfway = normalize(normalize(c.eye.xyz - at) + to_light);
    let rough = pow(max(roughness, 0.1), 4);
    let peak = dot(normal, halfway);
    let spread = peak * peak * (rough - 1) + 1;
    let grazing = max(dot(halfway, to_light), 0.3);
    let gloss = mix(c.reflectance.rgb, color, metallic) * rough / pow(2 * spread * grazing, 2);
    let surface = (color * (1 - metallic) + gloss) / 3.14159265;
    return surface * arriving * max(dot(normal, to_light), 0);
}

@fragment fn pixel(s: Surface, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let color = c.base_color.rgb * s.color.rgb * read(s, map0, sampler0, 0);
    let alpha = c.base_color.a * s.color.a * read(s, map1, sampler1, 1).x;
    let metallic = c.surface.x * read(s, map2, sampler2, 2).x;
    let roughness = c.surface.y * read(s, map3, sampler3, 3).x;
    var texel = read(s, map4, sampler4, 4);
    var light = c.emission.rgb * read(s, map5, sampler5, 5);
    let occlusion = mix(1, read(s, map6, sampler6, 6).x, c.surface.w);
    if alpha < c.emission.w { discard; }

    if c.switches.z > 0 { texel = paw_rebuild_blue(texel.xy); }
    var normal = paw_normal_map(texel, c.surface.z, s.normal, s.tangent);
    normal = paw_transform_normal(normal, mat3x3f(s.x, s.y, s.z)) * select(-1.0, 1.0, front);
    light += color * sky(normal, c.ambient.w, 0.25) * (0.75 + 0.25 * normal.y) * occlusion;
    for (var i = 0u; i < u32(c.palette.y); i++) {
        light += reflected(i, s.position, color, normal, metallic, roughness);
    }
    if c.palette.w > 0 { light = sky(s.position, 0, 0); }

    let depth = paw_linear_depth(s.clip.z, c.projection, c.picture.xy);
    let metres = vec3f(floor(depth) / 255, fract(depth), 0);
    var shown = array(light, color, normal * 0.5 + 0.5, metres);
    return vec4f(shown[i32(c.picture.z)], select(1, alpha, c.palette.z > 0));
}
