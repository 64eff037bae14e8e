/* The examples' frame on Direct3D 9, which has no BC7 and so takes only source textures. */
#define COBJMACROS
#include <d3d9.h>

#include "direct3d.h"

static const char prefix[] = "sampler2D color_map : register(s0), normal_map : register(s1);\n"
                             "float4 front : register(c40);\n"
                             "#define SAMPLE(map, uv) tex2D(map, uv)\n"
                             "#define FACING float facing : VFACE\n"
                             "#define IS_FRONT (facing * front.x > 0.0)\n"
                             "#define JOINTS float4\n"
                             "#define JOINT(at) c.world\n";

/* Wine's compiler runs out of registers on a skin in shader model 3. So each vertex's world matrix
 * is blended on the CPU, and its rows take the places of the weights and joints. */
static const char suffix[] =
    "void blended(Vertex v, out Surface s, out float4 clip_position : SV_Position) {\n"
    "    place(v, paw_rows(v.weights, v.more_weights, v.joints, v.more_joints), s, "
    "clip_position);\n"
    "}\n";

static const BYTE formats[] = {
    [PAW_FORMAT_FLOAT32X2] = D3DDECLTYPE_FLOAT2,   [PAW_FORMAT_FLOAT32X3] = D3DDECLTYPE_FLOAT3,
    [PAW_FORMAT_FLOAT32X4] = D3DDECLTYPE_FLOAT4,   [PAW_FORMAT_UNORM8X4] = D3DDECLTYPE_UBYTE4N,
    [PAW_FORMAT_UNORM16X2] = D3DDECLTYPE_USHORT2N, [PAW_FORMAT_UNORM16X4] = D3DDECLTYPE_USHORT4N,
    [PAW_FORMAT_UINT8X4] = D3DDECLTYPE_UBYTE4,     [PAW_FORMAT_UINT16X4] = D3DDECLTYPE_SHORT4,
};

static IDirect3DDevice9 *device;
static IDirect3DVertexBuffer9 *vertices;
static IDirect3DIndexBuffer9 *indices[2];
static IDirect3DTexture9 **textures;

static void swap_red_and_blue(uint8_t *pixels, size_t count) {
    for (uint8_t *p = pixels; p < pixels + count * 4; p += 4) {
        uint8_t red = p[0];
        p[0] = p[2], p[2] = red;
    }
}

static IDirect3DTexture9 *make_texture(const Texture *texture) {
    const Level *level = &texture->levels[0];
    IDirect3DTexture9 *made;
    D3DLOCKED_RECT locked;
    require(!texture->compressed, "reading a compressed texture");
    CHECK(IDirect3DDevice9_CreateTexture(device, level->width, level->height, 1, 0, D3DFMT_A8R8G8B8,
                                         D3DPOOL_MANAGED, &made, NULL));
    CHECK(IDirect3DTexture9_LockRect(made, 0, &locked, NULL, 0));
    copy_rows(locked.pBits, locked.Pitch, level->texels, level->row_pitch, level->row_pitch,
              level->rows);
    swap_red_and_blue(locked.pBits, locked.Pitch / 4 * level->rows);
    CHECK(IDirect3DTexture9_UnlockRect(made, 0));
    return made;
}

static IDirect3DVertexBuffer9 *make_vertices(const void *bytes, size_t size) {
    IDirect3DVertexBuffer9 *made;
    void *mapped;
    CHECK(IDirect3DDevice9_CreateVertexBuffer(device, size, 0, 0, D3DPOOL_MANAGED, &made, NULL));
    CHECK(IDirect3DVertexBuffer9_Lock(made, 0, 0, &mapped, 0));
    memcpy(mapped, bytes, size);
    CHECK(IDirect3DVertexBuffer9_Unlock(made));
    return made;
}

static IDirect3DIndexBuffer9 *make_indices(const Frame *frame, D3DFORMAT format) {
    IDirect3DIndexBuffer9 *made;
    void *mapped;
    CHECK(IDirect3DDevice9_CreateIndexBuffer(device, frame->size, 0, format, D3DPOOL_MANAGED, &made,
                                             NULL));
    CHECK(IDirect3DIndexBuffer9_Lock(made, 0, 0, &mapped, 0));
    memcpy(mapped, frame->bytes, frame->size);
    CHECK(IDirect3DIndexBuffer9_Unlock(made));
    return made;
}

/* One number of a vertex's weights or joints. */
static float number(const Frame *frame, const Draw *draw, int slot, uint32_t vertex, int part) {
    const Attribute *attribute = &draw->attributes[slot];
    const uint8_t *element = frame->bytes + attribute->offset + vertex * attribute->stride;
    float value = element[part];
    if (attribute->format == PAW_FORMAT_UINT8X4) return value;
    if (attribute->format == PAW_FORMAT_UNORM8X4) value /= 255;
    else if (attribute->format == PAW_FORMAT_FLOAT32X4) value = ((const float *)element)[part];
    else require(0, "reading this format of weights or joints");
    return value * draw->constants.scale[slot][part] + draw->constants.offset[slot][part];
}

static IDirect3DVertexBuffer9 *blend_matrices(const Frame *frame, const Draw *draw) {
    const float (*palette)[16] = frame->textures[PALETTE].levels[0].texels;
    float (*matrices)[16] = allocate(draw->vertex_count, 64);
    for (uint32_t v = 0; v < draw->vertex_count; v++) {
        for (int n = 0; n < 8; n++) {
            const int joint =
                draw->constants.first_joint + number(frame, draw, JOINTS + n / 4, v, n % 4);
            const float weight = number(frame, draw, WEIGHTS + n / 4, v, n % 4);
            for (int i = 0; i < 16; i++) matrices[v][i] += palette[joint][i] * weight;
        }
        paw_multiply(matrices[v], matrices[v], draw->constants.world);
    }
    return make_vertices(matrices, draw->vertex_count * 64);
}

static const char *default_target(void) { return "d3d9"; }

static void start(const Frame *frame) {
    D3DPRESENT_PARAMETERS present = {.BackBufferWidth = frame->width,
                                     .BackBufferHeight = frame->height,
                                     .Windowed = TRUE,
                                     .BackBufferFormat = D3DFMT_A8R8G8B8,
                                     .SwapEffect = D3DSWAPEFFECT_DISCARD,
                                     .EnableAutoDepthStencil = TRUE,
                                     .AutoDepthStencilFormat = D3DFMT_D24S8};
    char *source = shader_source(prefix, "hlsl");
    HWND window = CreateWindowA("STATIC", "", 0, 0, 0, 64, 64, NULL, NULL, NULL, NULL);
    IDirect3D9 *direct3d = Direct3DCreate9(D3D_SDK_VERSION);
    IDirect3DVertexShader9 *vertex;
    IDirect3DPixelShader9 *pixel;
    source = strcat(resize(source, strlen(source) + sizeof suffix, 1), suffix);
    require(direct3d != NULL, "Direct3DCreate9");
    CHECK(IDirect3D9_CreateDevice(direct3d, 0, D3DDEVTYPE_HAL, window,
                                  D3DCREATE_HARDWARE_VERTEXPROCESSING, &present, &device));
    CHECK(IDirect3DDevice9_CreateVertexShader(device, BYTES(compile(source, "blended", "vs_3_0")),
                                              &vertex));
    CHECK(IDirect3DDevice9_CreatePixelShader(device, BYTES(compile(source, "pixel", "ps_3_0")),
                                             &pixel));
    IDirect3DDevice9_SetVertexShader(device, vertex);
    IDirect3DDevice9_SetPixelShader(device, pixel);
    IDirect3DDevice9_SetRenderState(device, D3DRS_ZFUNC,
                                    frame->reversed_z ? D3DCMP_GREATER : D3DCMP_LESS);
    vertices = make_vertices(frame->bytes, frame->size);
    indices[0] = make_indices(frame, D3DFMT_INDEX16),
    indices[1] = make_indices(frame, D3DFMT_INDEX32);
    textures = allocate(frame->texture_count, sizeof *textures);
    for (uint32_t i = PALETTE + 1; i < frame->texture_count; i++)
        textures[i] = make_texture(&frame->textures[i]);
}

static void bind_map(const Frame *frame, DWORD slot, uint32_t map) {
    BOOL srgb = frame->textures[map].dxgi_format == DXGI_FORMAT_R8G8B8A8_UNORM_SRGB;
    IDirect3DDevice9_SetTexture(device, slot, (IDirect3DBaseTexture9 *)textures[map]);
    IDirect3DDevice9_SetSamplerState(device, slot, D3DSAMP_SRGBTEXTURE, srgb);
    IDirect3DDevice9_SetSamplerState(device, slot, D3DSAMP_MINFILTER, D3DTEXF_LINEAR);
    IDirect3DDevice9_SetSamplerState(device, slot, D3DSAMP_MAGFILTER, D3DTEXF_LINEAR);
}

/* Direct3D 9 names the winding that it culls, and calls clockwise faces front for VFACE. */
static void submit(const Frame *frame, const Draw *draw) {
    D3DVERTEXELEMENT9 elements[ATTRIBUTES + 1] = {[ATTRIBUTES] = D3DDECL_END()};
    D3DCULL cull = !draw->cull ? D3DCULL_NONE : draw->clockwise ? D3DCULL_CCW : D3DCULL_CW;
    IDirect3DVertexDeclaration9 *declaration;
    IDirect3DVertexBuffer9 *matrices = blend_matrices(frame, draw);
    const float *values = (const float *)&draw->constants;
    const float front[4] = {draw->clockwise ? 1.0f : -1.0f};
    for (BYTE i = 0; i < ATTRIBUTES; i++) {
        const Attribute *attribute = &draw->attributes[i];
        elements[i] =
            (D3DVERTEXELEMENT9){i, 0, formats[attribute->format], 0, D3DDECLUSAGE_TEXCOORD, i};
        CHECK(IDirect3DDevice9_SetStreamSource(device, i, vertices, attribute->offset,
                                               attribute->stride));
    }
    for (int row = 0; row < 4; row++) {
        elements[WEIGHTS + row].Type = D3DDECLTYPE_FLOAT4;
        CHECK(IDirect3DDevice9_SetStreamSource(device, WEIGHTS + row, matrices, 16 * row, 64));
    }
    CHECK(IDirect3DDevice9_CreateVertexDeclaration(device, elements, &declaration));
    IDirect3DDevice9_SetVertexDeclaration(device, declaration);
    IDirect3DDevice9_SetIndices(device, indices[draw->index_size == 4]);
    IDirect3DDevice9_SetRenderState(device, D3DRS_CULLMODE, cull);
    IDirect3DDevice9_SetVertexShaderConstantF(device, 0, values, sizeof draw->constants / 16);
    IDirect3DDevice9_SetPixelShaderConstantF(device, 0, values, sizeof draw->constants / 16);
    IDirect3DDevice9_SetPixelShaderConstantF(device, 40, front, 1);
    bind_map(frame, 0, draw->color_map);
    bind_map(frame, 1, draw->normal_map);
    CHECK(IDirect3DDevice9_DrawIndexedPrimitive(
        device, D3DPT_TRIANGLELIST, 0, 0, draw->vertex_count, draw->index_offset / draw->index_size,
        draw->index_count / 3));
}

static void render(const Frame *frame, uint8_t *pixels) {
    IDirect3DSurface9 *picture, *readback;
    D3DLOCKED_RECT locked;
    IDirect3DDevice9_Clear(device, 0, NULL, D3DCLEAR_TARGET | D3DCLEAR_ZBUFFER, 0,
                           !frame->reversed_z, 0);
    IDirect3DDevice9_BeginScene(device);
    for (uint32_t i = 0; i < frame->draw_count; i++) submit(frame, &frame->draws[i]);
    IDirect3DDevice9_EndScene(device);
    CHECK(IDirect3DDevice9_GetRenderTarget(device, 0, &picture));
    CHECK(IDirect3DDevice9_CreateOffscreenPlainSurface(
        device, frame->width, frame->height, D3DFMT_A8R8G8B8, D3DPOOL_SYSTEMMEM, &readback, NULL));
    CHECK(IDirect3DDevice9_GetRenderTargetData(device, picture, readback));
    CHECK(IDirect3DSurface9_LockRect(readback, &locked, NULL, D3DLOCK_READONLY));
    copy_rows(pixels, frame->width * 4, locked.pBits, locked.Pitch, frame->width * 4,
              frame->height);
    swap_red_and_blue(pixels, frame->width * frame->height);
}
