/* Compiles HLSL with Microsoft's own compilers, and fails on a warning.
 *
 *     hlsl LIBRARY SOURCE ENTRY PROFILE OUTPUT
 *
 * LIBRARY is d3dcompiler_47.dll (FXC) or dxcompiler.dll (DXC). */
#define COBJMACROS
#include <d3dcompiler.h>
#include <stdio.h>
#include <stdlib.h>

/* MinGW has no header for DXC, so these are the starts of IDxcCompiler3 and IDxcOperationResult.
 * An IDxcBlob has the methods of an ID3DBlob. */
typedef struct { const void *bytes; SIZE_T size; UINT encoding; } dxc_buffer;
typedef struct {
    void *unknown[3];
    HRESULT (*compile)(void *self, const dxc_buffer *source, const wchar_t **arguments, UINT count,
                       void *includes, const IID *kind, void *result);
} *dxc_compiler;
typedef struct {
    void *unknown[3], *status;
    HRESULT (*code)(void *self, ID3DBlob **blob);
    HRESULT (*errors)(void *self, ID3DBlob **blob);
} *dxc_result;
typedef HRESULT (*dxc_create)(const CLSID *class, const IID *kind, void *made);

static const GUID dxc_class = {
    0x73e22d93, 0xe6ce, 0x47f3, {0xb5, 0xbf, 0xf0, 0x66, 0x4f, 0x39, 0xc1, 0xb0}};
static const GUID dxc_compiler_kind = {
    0x228b4687, 0x5a6a, 0x4730, {0x90, 0x0c, 0x97, 0x02, 0xb2, 0x20, 0x3f, 0x54}};
static const GUID dxc_result_kind = {
    0x58346cda, 0xdde7, 0x4497, {0x94, 0x61, 0x6f, 0x87, 0xaf, 0x5e, 0x06, 0x59}};

static char source[1 << 16];
static ID3DBlob *code, *errors;

static void write_blob(ID3DBlob *blob, FILE *file) {
    fwrite(ID3D10Blob_GetBufferPointer(blob), 1, ID3D10Blob_GetBufferSize(blob), file);
}

static void compile_with_dxc(dxc_create create, const char *entry, const char *profile) {
    wchar_t wide_entry[64], wide_profile[64];
    const wchar_t *arguments[] = {L"-E", wide_entry, L"-T", wide_profile, L"-WX"};
    const dxc_buffer text = {source, strlen(source), CP_UTF8};
    dxc_compiler *compiler;
    dxc_result *result;
    mbstowcs(wide_entry, entry, 64);
    mbstowcs(wide_profile, profile, 64);
    if (FAILED(create(&dxc_class, &dxc_compiler_kind, &compiler))) return;
    (*compiler)->compile(compiler, &text, arguments, 5, NULL, &dxc_result_kind, &result);
    (*result)->code(result, &code);
    (*result)->errors(result, &errors);
}

int main(int count, char **words) {
    FILE *file = count == 6 ? fopen(words[2], "rb") : NULL;
    if (!file || !fread(source, 1, sizeof source - 1, file)) return puts("No source."), 1;
    HMODULE library = LoadLibraryExA(words[1], NULL, LOAD_WITH_ALTERED_SEARCH_PATH);
    pD3DCompile fxc = (pD3DCompile)(void (*)(void))GetProcAddress(library, "D3DCompile");
    dxc_create dxc = (dxc_create)(void (*)(void))GetProcAddress(library, "DxcCreateInstance");
    if (fxc)
        fxc(source, strlen(source), words[2], NULL, NULL, words[3], words[4],
            D3DCOMPILE_WARNINGS_ARE_ERRORS, 0, &code, &errors);
    else if (dxc) compile_with_dxc(dxc, words[3], words[4]);
    else return puts("No compiler."), 1;
    if (errors) write_blob(errors, stdout);
    if (!code || !ID3D10Blob_GetBufferSize(code) || !(file = fopen(words[5], "wb"))) return 1;
    write_blob(code, file);
    return fclose(file);
}
