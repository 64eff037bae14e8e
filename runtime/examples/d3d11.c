/* Draws a .paw file with Direct3D 11. MIT licence. main.h has the command line.
 *
 *     cc d3d11.c -o d3d11.exe -I.. -I/usr/include/stb -ld3d11 -ld3dcompiler
 */
#define COBJMACROS
#include <d3d11.h>

#include "direct3d.h"

static ID3D11Device *device;
static ID3D11DeviceContext *context;
static ID3D11Buffer *geometry, *uniforms;
static ID3D11Texture2D *picture, *readback;
static ID3D11RenderTargetView *color_view;
static ID3D11DepthStencilView *depth_view;
static ID3D11ShaderResourceView **textures;
static ID3DBlob *vertex_code;

static ID3D11Buffer *make_buffer(UINT bind, const void *bytes, size_t size) {
    D3D11_BUFFER_DESC desc = {.ByteWidth = (UINT)size, .BindFlags = bind};
    D3D11_SUBRESOURCE_DATA data = {.pSysMem = bytes};
    ID3D11Buffer *buffer;
    CHECK(ID3D11Device_CreateBuffer(device, &desc, bytes ? &data : NULL, &buffer));
    return buffer;
}

/* Rows are stored top first and compressed levels are ready, so nothing is flipped or decoded. */
static ID3D11ShaderResourceView *make_texture(const Texture *texture) {
    D3D11_TEXTURE2D_DESC desc = {.Width = texture->levels[0].width,
                                 .Height = texture->levels[0].height,
                                 .MipLevels = texture->level_count,
                                 .ArraySize = 1,
                                 .Format = (DXGI_FORMAT)texture->dxgi_format,
                                 .SampleDesc = {1, 0},
                                 .BindFlags = D3D11_BIND_SHADER_RESOURCE};
    D3D11_SUBRESOURCE_DATA data[MAX_LEVELS];
    ID3D11Texture2D *made;
    ID3D11ShaderResourceView *view;
    for (uint32_t i = 0; i < texture->level_count; i++)
        data[i] =
            (D3D11_SUBRESOURCE_DATA){texture->levels[i].texels, texture->levels[i].row_pitch, 0};
    CHECK(ID3D11Device_CreateTexture2D(device, &desc, data, &made));
    CHECK(ID3D11Device_CreateShaderResourceView(device, (ID3D11Resource *)made, NULL, &view));
    return view;
}

static void make_picture(const Frame *frame) {
    D3D11_TEXTURE2D_DESC desc = {.Width = frame->width,
                                 .Height = frame->height,
                                 .MipLevels = 1,
                                 .ArraySize = 1,
                                 .Format = DXGI_FORMAT_D32_FLOAT,
                                 .SampleDesc = {1, 0},
                                 .BindFlags = D3D11_BIND_DEPTH_STENCIL};
    D3D11_VIEWPORT viewport = {0, 0, (float)frame->width, (float)frame->height, 0, 1};
    ID3D11Texture2D *depth;
    CHECK(ID3D11Device_CreateTexture2D(device, &desc, NULL, &depth));
    desc.Format = DXGI_FORMAT_R8G8B8A8_UNORM, desc.BindFlags = D3D11_BIND_RENDER_TARGET;
    CHECK(ID3D11Device_CreateTexture2D(device, &desc, NULL, &picture));
    desc.BindFlags = 0, desc.Usage = D3D11_USAGE_STAGING;
    desc.CPUAccessFlags = D3D11_CPU_ACCESS_READ;
    CHECK(ID3D11Device_CreateTexture2D(device, &desc, NULL, &readback));
    CHECK(ID3D11Device_CreateRenderTargetView(device, (void *)picture, NULL, &color_view));
    CHECK(ID3D11Device_CreateDepthStencilView(device, (void *)depth, NULL, &depth_view));
    ID3D11DeviceContext_OMSetRenderTargets(context, 1, &color_view, depth_view);
    ID3D11DeviceContext_RSSetViewports(context, 1, &viewport);
}

static void make_pipeline(const Frame *frame) {
    const char *source = shader_source("", "hlsl");
    ID3DBlob *pixel_code = compile(source, "pixel", "ps_5_0");
    D3D11_DEPTH_STENCIL_DESC depth_desc = {.DepthEnable = TRUE,
                                           .DepthWriteMask = D3D11_DEPTH_WRITE_MASK_ALL,
                                           .DepthFunc = frame->reversed_z ? D3D11_COMPARISON_GREATER
                                                                      : D3D11_COMPARISON_LESS};
    D3D11_SAMPLER_DESC sampler_desc = {.Filter = D3D11_FILTER_MIN_MAG_MIP_LINEAR,
                                       .AddressU = D3D11_TEXTURE_ADDRESS_WRAP,
                                       .AddressV = D3D11_TEXTURE_ADDRESS_WRAP,
                                       .AddressW = D3D11_TEXTURE_ADDRESS_WRAP,
                                       .MaxLOD = D3D11_FLOAT32_MAX};
    ID3D11VertexShader *vertex;
    ID3D11PixelShader *pixel;
    ID3D11DepthStencilState *depth;
    ID3D11SamplerState *sampler;
    vertex_code = compile(source, "vertex", "vs_5_0");
    CHECK(ID3D11Device_CreateVertexShader(device, BYTES(vertex_code), LENGTH(vertex_code), NULL,
                                          &vertex));
    CHECK(ID3D11Device_CreatePixelShader(device, BYTES(pixel_code), LENGTH(pixel_code), NULL,
                                         &pixel));
    CHECK(ID3D11Device_CreateDepthStencilState(device, &depth_desc, &depth));
    CHECK(ID3D11Device_CreateSamplerState(device, &sampler_desc, &sampler));
    ID3D11DeviceContext_VSSetShader(context, vertex, NULL, 0);
    ID3D11DeviceContext_PSSetShader(context, pixel, NULL, 0);
    ID3D11DeviceContext_OMSetDepthStencilState(context, depth, 0);
    ID3D11DeviceContext_PSSetSamplers(context, 0, 1, &sampler);
    ID3D11DeviceContext_IASetPrimitiveTopology(context, D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
}

static const char *default_target(void) { return "d3d11"; }

static void start(const Frame *frame) {
    CHECK(D3D11CreateDevice(NULL, D3D_DRIVER_TYPE_HARDWARE, NULL, 0, NULL, 0, D3D11_SDK_VERSION,
                            &device, NULL, &context));
    make_picture(frame);
    make_pipeline(frame);
    geometry =
        make_buffer(D3D11_BIND_VERTEX_BUFFER | D3D11_BIND_INDEX_BUFFER, frame->bytes, frame->size);
    uniforms = make_buffer(D3D11_BIND_CONSTANT_BUFFER, NULL, sizeof(Constants));
    textures = allocate(frame->texture_count, sizeof *textures);
    for (uint32_t i = 0; i < frame->texture_count; i++)
        textures[i] = make_texture(&frame->textures[i]);
    ID3D11DeviceContext_VSSetConstantBuffers(context, 0, 1, &uniforms);
    ID3D11DeviceContext_PSSetConstantBuffers(context, 0, 1, &uniforms);
    ID3D11DeviceContext_VSSetShaderResources(context, 2, 1, &textures[PALETTE]);
}

/* An engine would keep the input layout and the rasterizer state from frame to frame. */
static void submit(const Draw *draw) {
    D3D11_RASTERIZER_DESC rasterizer_desc = {.FillMode = D3D11_FILL_SOLID,
                                             .CullMode =
                                                 draw->cull ? D3D11_CULL_BACK : D3D11_CULL_NONE,
                                             .FrontCounterClockwise = !draw->clockwise,
                                             .DepthClipEnable = TRUE};
    ID3D11ShaderResourceView *maps[] = {textures[draw->color_map], textures[draw->normal_map]};
    D3D11_INPUT_ELEMENT_DESC elements[ATTRIBUTES];
    ID3D11RasterizerState *rasterizer;
    ID3D11InputLayout *layout;
    for (UINT i = 0; i < ATTRIBUTES; i++) {
        const Attribute *attribute = &draw->attributes[i];
        elements[i] = (D3D11_INPUT_ELEMENT_DESC){.SemanticName = "TEXCOORD",
                                                 .SemanticIndex = i,
                                                 .Format = dxgi_formats[attribute->format],
                                                 .InputSlot = i};
        ID3D11DeviceContext_IASetVertexBuffers(context, i, 1, &geometry, &attribute->stride,
                                               &attribute->offset);
    }
    CHECK(ID3D11Device_CreateInputLayout(device, elements, ATTRIBUTES, BYTES(vertex_code),
                                         LENGTH(vertex_code), &layout));
    CHECK(ID3D11Device_CreateRasterizerState(device, &rasterizer_desc, &rasterizer));
    ID3D11DeviceContext_IASetInputLayout(context, layout);
    ID3D11DeviceContext_IASetIndexBuffer(context, geometry, index_format(draw), draw->index_offset);
    ID3D11DeviceContext_RSSetState(context, rasterizer);
    ID3D11DeviceContext_PSSetShaderResources(context, 0, 2, maps);
    ID3D11DeviceContext_UpdateSubresource(context, (void *)uniforms, 0, NULL, &draw->constants, 0,
                                          0);
    ID3D11DeviceContext_DrawIndexed(context, draw->index_count, 0, 0);
    ID3D11RasterizerState_Release(rasterizer);
    ID3D11InputLayout_Release(layout);
}

static void render(const Frame *frame, uint8_t *pixels) {
    const float transparent[4] = {0};
    D3D11_MAPPED_SUBRESOURCE mapped;
    ID3D11DeviceContext_ClearRenderTargetView(context, color_view, transparent);
    ID3D11DeviceContext_ClearDepthStencilView(context, depth_view, D3D11_CLEAR_DEPTH,
                                              frame->reversed_z ? 0 : 1, 0);
    for (uint32_t i = 0; i < frame->draw_count; i++) submit(&frame->draws[i]);
    ID3D11DeviceContext_CopyResource(context, (void *)readback, (void *)picture);
    CHECK(ID3D11DeviceContext_Map(context, (void *)readback, 0, D3D11_MAP_READ, 0, &mapped));
    copy_rows(pixels, frame->width * 4, mapped.pData, mapped.RowPitch, frame->width * 4,
              frame->height);
    ID3D11DeviceContext_Unmap(context, (void *)readback, 0);
}
