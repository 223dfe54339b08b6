#include "base/file.h"

#ifdef _WIN32

#include "base/problem.h"

#include <firkin/detail/bits.h>

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <wchar.h>

#define MOST_AT_ONCE ((size_t)1 << 30)
#define PATH_ROOM 4096

static fk_status trouble(fk_problem *problem, const char *verb) {
    DWORD code = GetLastError();
    char reason[256] = "";
    DWORD size = FormatMessageA(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, NULL,
                                code, 0, reason, sizeof reason, NULL);
    while (size > 0 && strchr(".\r\n ", reason[size - 1])) reason[--size] = 0;
    return fk_fail(problem, FK_IO, "cannot %s the file: %s (error %lu)", verb, reason, code);
}

// Leaves room for the suffix.
static bool widen(wchar_t *wide, const char *path) {
    return MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, wide,
                               PATH_ROOM - (int)sizeof FK_UNFINISHED_SUFFIX) != 0;
}

fk_status fk_file_open(fk_file *file, const char *path, fk_problem *problem) {
    wchar_t wide[PATH_ROOM];
    if (!widen(wide, path)) return trouble(problem, "open");
    HANDLE handle = CreateFileW(wide, GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_DELETE, NULL,
                                OPEN_EXISTING, FILE_ATTRIBUTE_NORMAL, NULL);
    if (handle == INVALID_HANDLE_VALUE)
        return GetLastError() == ERROR_FILE_NOT_FOUND || GetLastError() == ERROR_PATH_NOT_FOUND
                   ? fk_fail(problem, FK_NOT_FOUND, "there is no such file")
                   : trouble(problem, "open");
    LARGE_INTEGER size;
    bool has_size = GetFileType(handle) == FILE_TYPE_DISK && GetFileSizeEx(handle, &size);
    *file = (fk_file){(intptr_t)handle, has_size ? (uint64_t)size.QuadPart : FK_SIZE_UNKNOWN};
    return FK_OK;
}

void fk_file_close(const fk_file *file) {
    CloseHandle((HANDLE)file->handle);
}

fk_status fk_file_read(const fk_file *file, void *out, size_t size, size_t *done,
                       fk_problem *problem) {
    DWORD step = 1;
    for (*done = 0; *done < size && step != 0; *done += step)
        if (!ReadFile((HANDLE)file->handle, (char *)out + *done,
                      (DWORD)fk_min_size(size - *done, MOST_AT_ONCE), &step, NULL))
            return GetLastError() == ERROR_BROKEN_PIPE ? FK_OK : trouble(problem, "read");
    return FK_OK;
}

const void *fk_file_map(const fk_file *file, size_t size) {
    HANDLE mapping = CreateFileMappingW((HANDLE)file->handle, NULL, PAGE_READONLY, 0, 0, NULL);
    if (!mapping) return NULL;
    const void *mapped = MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, size);
    CloseHandle(mapping);
    return mapped;
}

void fk_file_unmap(fk_bytes mapped) {
    UnmapViewOfFile(mapped.data);
}

static bool write_all(HANDLE handle, fk_bytes bytes) {
    DWORD step;
    for (size_t done = 0; done < bytes.size; done += step)
        if (!WriteFile(handle, (const char *)bytes.data + done,
                       (DWORD)fk_min_size(bytes.size - done, MOST_AT_ONCE), &step, NULL))
            return false;
    return true;
}

fk_status fk_file_replace(const char *path, fk_bytes bytes, fk_problem *problem) {
    wchar_t target[PATH_ROOM], unfinished[PATH_ROOM];
    if (!widen(target, path)) return trouble(problem, "write");
    wcscat(wcscpy(unfinished, target), L"" FK_UNFINISHED_SUFFIX);
    // While it is open, no other writer can open or rename it.
    HANDLE handle =
        CreateFileW(unfinished, GENERIC_WRITE, 0, NULL, CREATE_ALWAYS, FILE_ATTRIBUTE_NORMAL, NULL);
    if (handle == INVALID_HANDLE_VALUE) return trouble(problem, "write");
    fk_status status =
        write_all(handle, bytes) && FlushFileBuffers(handle) ? FK_OK : trouble(problem, "write");
    CloseHandle(handle);
    if (status == FK_OK &&
        !MoveFileExW(unfinished, target, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH))
        status = trouble(problem, "replace");
    if (status != FK_OK) DeleteFileW(unfinished);
    return status;
}

#endif
