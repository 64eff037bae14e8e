// Prints what southpaw.metal computes, with GLM in the place of Metal's library. Both keep
// matrices by column. It reads a world matrix and a projection, as stored.
#include <iostream>

#include "southpaw.metal"

static float4x4 read_rows() {
    float4 rows[4];
    for (int i = 0; i < 16; i++) std::cin >> rows[i / 4][i % 4];
    return paw_rows(rows[0], rows[1], rows[2], rows[3]);
}

static void print(float3 v) { std::cout << v.x << ' ' << v.y << ' ' << v.z << '\n'; }

int main() {
    const float4x4 world = read_rows(), projection = read_rows(), still(1);
    const float4 point(1, 2, 3, 1), clip = paw_transform(point, projection);
    print(paw_transform(point, world));
    print(paw_transform_normal(float3(1, 2, 3), paw_normal_matrix(world)));
    print(paw_transform(point, paw_skin(world, still, still, world, float4(0.5, 0.2, 0.05, 0.25))));
    print(paw_morph(paw_decode(point, float4(2), float4(1)), float3(2, 0, -2), 0.5));
    print(paw_unfold(float2(0.75, -0.5)));
    print(paw_normal_map(paw_rebuild_blue(float2(0.5, 0.8)), 0.5, float3(0, 0, 1),
                         float4(1, 0, 0, -1)));
    print(float3(paw_linear_depth(clip.z / clip.w, projection, float2(0, 1))));
    const float3 up(0, 0, 1), along(1, 0, 0), slanted(0.8, 0, 0.6);
    print(paw_fresnel(float3(paw_reflectance(1.5), 0.5, 1), 0.5));
    print(float3(paw_highlight(up, along, up, up, 0.5, 0.5)));
    print(float3(paw_sheen(up, slanted, slanted, 1)));
    print(float3(paw_thin_film(0, 1.2, 1.44, 1).g, paw_thin_film(550 / 4.8, 1.2, 1.44, 1).g, 0));
    print(paw_absorption(float3(0, 1, 2), 0.5));
}
