/* What every version of Direct3D has in common. MIT licence. */
#include <d3dcompiler.h>
#include <dxgiformat.h>

#include "main.h"

#define CHECK(call) require(SUCCEEDED(call), #call)
#define BYTES(blob) ID3D10Blob_GetBufferPointer(blob)
#define LENGTH(blob) ID3D10Blob_GetBufferSize(blob)

static const DXGI_FORMAT dxgi_formats[] = {
    [PAW_FORMAT_FLOAT32X2] = DXGI_FORMAT_R32G32_FLOAT,
    [PAW_FORMAT_FLOAT32X3] = DXGI_FORMAT_R32G32B32_FLOAT,
    [PAW_FORMAT_FLOAT32X4] = DXGI_FORMAT_R32G32B32A32_FLOAT,
    [PAW_FORMAT_UNORM8X4] = DXGI_FORMAT_R8G8B8A8_UNORM,
    [PAW_FORMAT_UNORM16X2] = DXGI_FORMAT_R16G16_UNORM,
    [PAW_FORMAT_UNORM16X4] = DXGI_FORMAT_R16G16B16A16_UNORM,
    [PAW_FORMAT_UINT8X4] = DXGI_FORMAT_R8G8B8A8_UINT,
    [PAW_FORMAT_UINT16X4] = DXGI_FORMAT_R16G16B16A16_UINT,
};

static inline DXGI_FORMAT index_format(const Draw *draw) {
    return draw->index_size == 2 ? DXGI_FORMAT_R16_UINT : DXGI_FORMAT_R32_UINT;
}

/* No packing flag is given, since PAW_MATRIX declares its own. */
static ID3DBlob *compile(const char *source, const char *entry, const char *profile) {
    ID3DBlob *code = NULL, *errors = NULL;
    D3DCompile(source, strlen(source), "scene.hlsl", NULL, NULL, entry, profile, 0, 0, &code,
               &errors);
    require(code != NULL, errors ? BYTES(errors) : "D3DCompile");
    return code;
}
