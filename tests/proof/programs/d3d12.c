/* The examples' frame on Direct3D 12. */
#define COBJMACROS
#define INITGUID
#include <d3d12.h>

#include "direct3d.h"

#define ALIGNED(size, to) (((size) + (to) - 1) / (to) * (to))

static ID3D12Device *device;
static ID3D12CommandQueue *queue;
static ID3D12CommandAllocator *allocator;
static ID3D12GraphicsCommandList *list;
static ID3D12RootSignature *root;
static ID3D12DescriptorHeap *views;
static ID3D12PipelineState **pipelines;
static ID3D12Resource *picture;
static D3D12_GPU_VIRTUAL_ADDRESS geometry;
static D3D12_CPU_DESCRIPTOR_HANDLE color_view, depth_view;
static UINT view_size;

static ID3D12Resource *make(D3D12_HEAP_TYPE type, D3D12_RESOURCE_DESC desc,
                            D3D12_RESOURCE_STATES state) {
    D3D12_HEAP_PROPERTIES heap = {.Type = type};
    ID3D12Resource *made;
    desc.DepthOrArraySize = 1, desc.SampleDesc.Count = 1;
    CHECK(ID3D12Device_CreateCommittedResource(device, &heap, 0, &desc, state, NULL,
                                               &IID_ID3D12Resource, (void **)&made));
    return made;
}

static ID3D12Resource *make_buffer(D3D12_HEAP_TYPE type, size_t size, uint8_t **mapped) {
    D3D12_RESOURCE_DESC desc = {.Dimension = D3D12_RESOURCE_DIMENSION_BUFFER,
                                .Width = size,
                                .Height = 1,
                                .MipLevels = 1,
                                .Layout = D3D12_TEXTURE_LAYOUT_ROW_MAJOR};
    ID3D12Resource *made = make(type, desc,
                                type == D3D12_HEAP_TYPE_UPLOAD ? D3D12_RESOURCE_STATE_GENERIC_READ
                                                               : D3D12_RESOURCE_STATE_COPY_DEST);
    CHECK(ID3D12Resource_Map(made, 0, NULL, (void **)mapped));
    return made;
}

static D3D12_GPU_VIRTUAL_ADDRESS upload(const void *bytes, size_t size) {
    uint8_t *mapped;
    ID3D12Resource *buffer = make_buffer(D3D12_HEAP_TYPE_UPLOAD, ALIGNED(size, 256), &mapped);
    memcpy(mapped, bytes, size);
    return ID3D12Resource_GetGPUVirtualAddress(buffer);
}

static D3D12_RESOURCE_DESC image(UINT width, UINT height, UINT levels, DXGI_FORMAT format,
                                 UINT flags) {
    return (D3D12_RESOURCE_DESC){.Dimension = D3D12_RESOURCE_DIMENSION_TEXTURE2D,
                                 .Width = width,
                                 .Height = height,
                                 .MipLevels = levels,
                                 .Format = format,
                                 .Flags = flags};
}

static ID3D12DescriptorHeap *make_heap(D3D12_DESCRIPTOR_HEAP_TYPE type, UINT count, UINT flags) {
    D3D12_DESCRIPTOR_HEAP_DESC desc = {type, count, flags, 0};
    ID3D12DescriptorHeap *heap;
    CHECK(ID3D12Device_CreateDescriptorHeap(device, &desc, &IID_ID3D12DescriptorHeap,
                                            (void **)&heap));
    return heap;
}

static D3D12_CPU_DESCRIPTOR_HANDLE first_view(ID3D12DescriptorHeap *heap) {
    D3D12_CPU_DESCRIPTOR_HANDLE view;
    return *heap->lpVtbl->GetCPUDescriptorHandleForHeapStart(heap, &view);
}

static void transition(ID3D12Resource *resource, D3D12_RESOURCE_STATES from,
                       D3D12_RESOURCE_STATES to) {
    D3D12_RESOURCE_BARRIER barrier = {
        .Transition = {resource, D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES, from, to}};
    ID3D12GraphicsCommandList_ResourceBarrier(list, 1, &barrier);
}

/* A buffer that holds one level of an image with the padded rows that copies need. */
static D3D12_TEXTURE_COPY_LOCATION staging(D3D12_HEAP_TYPE type, ID3D12Resource *of, UINT index,
                                           uint8_t **mapped) {
    D3D12_RESOURCE_DESC desc;
    D3D12_TEXTURE_COPY_LOCATION place = {.Type = D3D12_TEXTURE_COPY_TYPE_PLACED_FOOTPRINT};
    UINT64 size;
    of->lpVtbl->GetDesc(of, &desc);
    ID3D12Device_GetCopyableFootprints(device, &desc, index, 1, 0, &place.PlacedFootprint, NULL,
                                       NULL, &size);
    place.pResource = make_buffer(type, size, mapped);
    return place;
}

static void make_texture(const Texture *texture, UINT slot) {
    D3D12_RESOURCE_DESC desc = image(texture->levels[0].width, texture->levels[0].height,
                                     texture->level_count, texture->dxgi_format, 0);
    ID3D12Resource *made = make(D3D12_HEAP_TYPE_DEFAULT, desc, D3D12_RESOURCE_STATE_COPY_DEST);
    D3D12_CPU_DESCRIPTOR_HANDLE view = first_view(views);
    for (UINT i = 0; i < texture->level_count; i++) {
        const Level *level = &texture->levels[i];
        uint8_t *mapped;
        D3D12_TEXTURE_COPY_LOCATION from = staging(D3D12_HEAP_TYPE_UPLOAD, made, i, &mapped);
        D3D12_TEXTURE_COPY_LOCATION to = {.pResource = made, .SubresourceIndex = i};
        copy_rows(mapped, from.PlacedFootprint.Footprint.RowPitch, level->texels, level->row_pitch,
                  level->row_pitch, level->rows);
        ID3D12GraphicsCommandList_CopyTextureRegion(list, &to, 0, 0, 0, &from, NULL);
    }
    transition(made, D3D12_RESOURCE_STATE_COPY_DEST,
               D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE |
                   D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE);
    view.ptr += slot * view_size;
    ID3D12Device_CreateShaderResourceView(device, made, NULL, view);
}

static void make_root(void) {
    D3D12_DESCRIPTOR_RANGE ranges[3];
    D3D12_ROOT_PARAMETER parameters[4] = {[3] = {.ParameterType = D3D12_ROOT_PARAMETER_TYPE_CBV}};
    D3D12_STATIC_SAMPLER_DESC sampler = {.Filter = D3D12_FILTER_MIN_MAG_MIP_LINEAR,
                                         .AddressU = D3D12_TEXTURE_ADDRESS_MODE_WRAP,
                                         .AddressV = D3D12_TEXTURE_ADDRESS_MODE_WRAP,
                                         .AddressW = D3D12_TEXTURE_ADDRESS_MODE_WRAP,
                                         .MaxLOD = MAX_LEVELS};
    D3D12_ROOT_SIGNATURE_DESC desc = {4, parameters, 1, &sampler,
                                      D3D12_ROOT_SIGNATURE_FLAG_ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT};
    ID3DBlob *blob;
    for (UINT i = 0; i < 3; i++) {
        ranges[i] = (D3D12_DESCRIPTOR_RANGE){D3D12_DESCRIPTOR_RANGE_TYPE_SRV, 1, i, 0, 0};
        parameters[i].DescriptorTable = (D3D12_ROOT_DESCRIPTOR_TABLE){1, &ranges[i]};
    }
    CHECK(D3D12SerializeRootSignature(&desc, D3D_ROOT_SIGNATURE_VERSION_1, &blob, NULL));
    CHECK(ID3D12Device_CreateRootSignature(device, 0, BYTES(blob), LENGTH(blob),
                                           &IID_ID3D12RootSignature, (void **)&root));
}

static ID3D12PipelineState *make_pipeline(const Frame *frame, const Draw *draw, ID3DBlob *vertex,
                                          ID3DBlob *pixel) {
    D3D12_INPUT_ELEMENT_DESC elements[ATTRIBUTES];
    D3D12_GRAPHICS_PIPELINE_STATE_DESC desc = {
        .pRootSignature = root,
        .VS = {BYTES(vertex), LENGTH(vertex)},
        .PS = {BYTES(pixel), LENGTH(pixel)},
        .BlendState.RenderTarget[0].RenderTargetWriteMask = D3D12_COLOR_WRITE_ENABLE_ALL,
        .RasterizerState = {.FillMode = D3D12_FILL_MODE_SOLID,
                            .DepthClipEnable = TRUE,
                            .CullMode = draw->cull ? D3D12_CULL_MODE_BACK : D3D12_CULL_MODE_NONE,
                            .FrontCounterClockwise = !draw->clockwise},
        .DepthStencilState = {.DepthEnable = TRUE,
                              .DepthWriteMask = D3D12_DEPTH_WRITE_MASK_ALL,
                              .DepthFunc = frame->reversed_z ? D3D12_COMPARISON_FUNC_GREATER
                                                         : D3D12_COMPARISON_FUNC_LESS},
        .InputLayout = {elements, ATTRIBUTES},
        .SampleMask = ~0u,
        .SampleDesc = {1, 0},
        .PrimitiveTopologyType = D3D12_PRIMITIVE_TOPOLOGY_TYPE_TRIANGLE,
        .NumRenderTargets = 1,
        .RTVFormats = {DXGI_FORMAT_R8G8B8A8_UNORM},
        .DSVFormat = DXGI_FORMAT_D32_FLOAT};
    ID3D12PipelineState *made;
    for (UINT i = 0; i < ATTRIBUTES; i++)
        elements[i] = (D3D12_INPUT_ELEMENT_DESC){.SemanticName = "TEXCOORD",
                                                 .SemanticIndex = i,
                                                 .Format = dxgi_formats[draw->attributes[i].format],
                                                 .InputSlot = i};
    CHECK(ID3D12Device_CreateGraphicsPipelineState(device, &desc, &IID_ID3D12PipelineState,
                                                   (void **)&made));
    return made;
}

static void make_picture(const Frame *frame) {
    D3D12_RESOURCE_DESC color = image(frame->width, frame->height, 1, DXGI_FORMAT_R8G8B8A8_UNORM,
                                      D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET);
    D3D12_RESOURCE_DESC depth = image(frame->width, frame->height, 1, DXGI_FORMAT_D32_FLOAT,
                                      D3D12_RESOURCE_FLAG_ALLOW_DEPTH_STENCIL);
    picture = make(D3D12_HEAP_TYPE_DEFAULT, color, D3D12_RESOURCE_STATE_COPY_SOURCE);
    color_view = first_view(make_heap(D3D12_DESCRIPTOR_HEAP_TYPE_RTV, 1, 0));
    depth_view = first_view(make_heap(D3D12_DESCRIPTOR_HEAP_TYPE_DSV, 1, 0));
    ID3D12Device_CreateRenderTargetView(device, picture, NULL, color_view);
    ID3D12Device_CreateDepthStencilView(
        device, make(D3D12_HEAP_TYPE_DEFAULT, depth, D3D12_RESOURCE_STATE_DEPTH_WRITE), NULL,
        depth_view);
}

static const char *default_target(void) { return "d3d12"; }

static void start(const Frame *frame) {
    D3D12_COMMAND_QUEUE_DESC queue_desc = {0};
    const char *source = shader_source("", "hlsl");
    ID3DBlob *vertex = compile(source, "vertex", "vs_5_0"),
             *pixel = compile(source, "pixel", "ps_5_0");
    CHECK(D3D12CreateDevice(NULL, D3D_FEATURE_LEVEL_11_0, &IID_ID3D12Device, (void **)&device));
    CHECK(ID3D12Device_CreateCommandQueue(device, &queue_desc, &IID_ID3D12CommandQueue,
                                          (void **)&queue));
    CHECK(ID3D12Device_CreateCommandAllocator(device, 0, &IID_ID3D12CommandAllocator,
                                              (void **)&allocator));
    CHECK(ID3D12Device_CreateCommandList(device, 0, 0, allocator, NULL,
                                         &IID_ID3D12GraphicsCommandList, (void **)&list));
    views = make_heap(D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, frame->texture_count,
                      D3D12_DESCRIPTOR_HEAP_FLAG_SHADER_VISIBLE);
    view_size = ID3D12Device_GetDescriptorHandleIncrementSize(
        device, D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV);
    make_root();
    make_picture(frame);
    geometry = upload(frame->bytes, frame->size);
    pipelines = allocate(frame->draw_count, sizeof *pipelines);
    for (uint32_t i = 0; i < frame->texture_count; i++) make_texture(&frame->textures[i], i);
    for (uint32_t i = 0; i < frame->draw_count; i++)
        pipelines[i] = make_pipeline(frame, &frame->draws[i], vertex, pixel);
}

static void submit(const Draw *draw, ID3D12PipelineState *pipeline) {
    const uint32_t maps[] = {draw->color_map, draw->normal_map, PALETTE};
    D3D12_INDEX_BUFFER_VIEW indices = {geometry + draw->index_offset,
                                       draw->index_count * draw->index_size, index_format(draw)};
    for (UINT i = 0; i < ATTRIBUTES; i++) {
        const Attribute *attribute = &draw->attributes[i];
        D3D12_VERTEX_BUFFER_VIEW view = {geometry + attribute->offset,
                                         draw->vertex_count * attribute->stride, attribute->stride};
        ID3D12GraphicsCommandList_IASetVertexBuffers(list, i, 1, &view);
    }
    for (UINT i = 0; i < 3; i++) {
        D3D12_GPU_DESCRIPTOR_HANDLE view;
        views->lpVtbl->GetGPUDescriptorHandleForHeapStart(views, &view);
        view.ptr += maps[i] * view_size;
        ID3D12GraphicsCommandList_SetGraphicsRootDescriptorTable(list, i, view);
    }
    ID3D12GraphicsCommandList_SetGraphicsRootConstantBufferView(
        list, 3, upload(&draw->constants, sizeof draw->constants));
    ID3D12GraphicsCommandList_SetPipelineState(list, pipeline);
    ID3D12GraphicsCommandList_IASetIndexBuffer(list, &indices);
    ID3D12GraphicsCommandList_DrawIndexedInstanced(list, draw->index_count, 1, 0, 0, 0);
}

static void execute(void) {
    HANDLE done = CreateEventA(NULL, FALSE, FALSE, NULL);
    ID3D12Fence *fence;
    CHECK(ID3D12GraphicsCommandList_Close(list));
    CHECK(ID3D12Device_CreateFence(device, 0, 0, &IID_ID3D12Fence, (void **)&fence));
    ID3D12CommandQueue_ExecuteCommandLists(queue, 1, (ID3D12CommandList **)&list);
    CHECK(ID3D12CommandQueue_Signal(queue, fence, 1));
    CHECK(ID3D12Fence_SetEventOnCompletion(fence, 1, done));
    WaitForSingleObject(done, INFINITE);
    CHECK(ID3D12GraphicsCommandList_Reset(list, allocator, NULL));
}

static void render(const Frame *frame, uint8_t *pixels) {
    const float transparent[4] = {0};
    D3D12_VIEWPORT viewport = {0, 0, frame->width, frame->height, 0, 1};
    D3D12_RECT scissor = {0, 0, frame->width, frame->height};
    uint8_t *mapped;
    D3D12_TEXTURE_COPY_LOCATION from = {.pResource = picture};
    D3D12_TEXTURE_COPY_LOCATION to = staging(D3D12_HEAP_TYPE_READBACK, picture, 0, &mapped);
    transition(picture, D3D12_RESOURCE_STATE_COPY_SOURCE, D3D12_RESOURCE_STATE_RENDER_TARGET);
    ID3D12GraphicsCommandList_ClearRenderTargetView(list, color_view, transparent, 0, NULL);
    ID3D12GraphicsCommandList_ClearDepthStencilView(list, depth_view, D3D12_CLEAR_FLAG_DEPTH,
                                                    !frame->reversed_z, 0, 0, NULL);
    ID3D12GraphicsCommandList_OMSetRenderTargets(list, 1, &color_view, FALSE, &depth_view);
    ID3D12GraphicsCommandList_RSSetViewports(list, 1, &viewport);
    ID3D12GraphicsCommandList_RSSetScissorRects(list, 1, &scissor);
    ID3D12GraphicsCommandList_SetGraphicsRootSignature(list, root);
    ID3D12GraphicsCommandList_SetDescriptorHeaps(list, 1, &views);
    ID3D12GraphicsCommandList_IASetPrimitiveTopology(list, D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
    for (uint32_t i = 0; i < frame->draw_count; i++) submit(&frame->draws[i], pipelines[i]);
    transition(picture, D3D12_RESOURCE_STATE_RENDER_TARGET, D3D12_RESOURCE_STATE_COPY_SOURCE);
    ID3D12GraphicsCommandList_CopyTextureRegion(list, &to, 0, 0, 0, &from, NULL);
    execute();
    copy_rows(pixels, frame->width * 4, mapped, to.PlacedFootprint.Footprint.RowPitch,
              frame->width * 4, frame->height);
}
