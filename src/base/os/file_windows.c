#include "base/os/file.h"

#ifdef _WIN32

#include "base/errors/problem.h"

#include <firkin/detail/bits.h>

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <wchar.h>

#define MOST_AT_ONCE ((size_t)1 << 30)
#define PATH_ROOM 4096
#define SUFFIX_ROOM 16
#define MOST_TRIES 20 // With the pauses between them, about two seconds.
#define MOST_SET_ASIDE 64

// A mapped file can be renamed but not replaced. While it makes way, the new one has this suffix.
#define FINISHED_SUFFIX L".finished"

static fk_status trouble(fk_problem *problem, const char *verb) {
    DWORD code = GetLastError();
    char reason[256] = "";
    DWORD size = FormatMessageA(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, NULL,
                                code, 0, reason, sizeof reason, NULL);
    while (size > 0 && strchr(".\r\n ", reason[size - 1])) reason[--size] = 0;
    return fk_fail(problem, FK_IO, "cannot %s the file: %s (error %lu)", verb, reason, code);
}

// Makes the path absolute, and leaves room for a suffix.
static bool widen(wchar_t *wide, const char *path) {
    wchar_t given[PATH_ROOM];
    if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, given, PATH_ROOM))
        return false;
    const DWORD size = GetFullPathNameW(given, PATH_ROOM - SUFFIX_ROOM, wide, NULL);
    if (size >= PATH_ROOM - SUFFIX_ROOM) SetLastError(ERROR_FILENAME_EXCED_RANGE);
    return size != 0 && size < PATH_ROOM - SUFFIX_ROOM;
}

static const wchar_t *with_suffix(wchar_t *out, const wchar_t *path, const wchar_t *suffix) {
    return wcscat(wcscpy(out, path), suffix);
}

// Whether the last call may have failed because another program, such as a scanner, has the file.
static bool is_busy(void) {
    const DWORD code = GetLastError();
    return code == ERROR_SHARING_VIOLATION || code == ERROR_ACCESS_DENIED ||
           code == ERROR_LOCK_VIOLATION || code == ERROR_USER_MAPPED_FILE;
}

static bool waits_for_another_try(DWORD tries) {
    if (tries == MOST_TRIES || !is_busy()) return false;
    Sleep(10 * tries);
    return true;
}

static HANDLE open_patiently(const wchar_t *path, DWORD access, DWORD sharing, DWORD creation) {
    for (DWORD tries = 1;; tries++) {
        HANDLE handle =
            CreateFileW(path, access, sharing, NULL, creation, FILE_ATTRIBUTE_NORMAL, NULL);
        if (handle != INVALID_HANDLE_VALUE || GetLastError() != ERROR_SHARING_VIOLATION ||
            !waits_for_another_try(tries))
            return handle;
    }
}

static HANDLE open_to_read(const wchar_t *path) {
    return open_patiently(path, GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_DELETE, OPEN_EXISTING);
}

static bool is_absent(HANDLE handle) {
    return handle == INVALID_HANDLE_VALUE && GetLastError() == ERROR_FILE_NOT_FOUND;
}

fk_status fk_file_open(fk_file *file, const char *path, fk_problem *problem) {
    wchar_t wide[PATH_ROOM], finished[PATH_ROOM];
    if (!widen(wide, path)) return trouble(problem, "open");
    HANDLE handle = open_to_read(wide);
    // A writer may be between its two renames, or have died there.
    if (is_absent(handle)) handle = open_to_read(with_suffix(finished, wide, FINISHED_SUFFIX));
    if (is_absent(handle)) handle = open_to_read(wide);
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

// By its handle, so that no other writer can get at the file in between.
static bool rename_to(HANDLE handle, const wchar_t *path) {
    union {
        FILE_RENAME_INFO info;
        char room[sizeof(FILE_RENAME_INFO) + PATH_ROOM * sizeof(wchar_t)];
    } request;
    const size_t size = wcslen(path) * sizeof(wchar_t);
    memset(&request, 0, sizeof request);
    request.info.ReplaceIfExists = TRUE;
    request.info.FileNameLength = (DWORD)size;
    memcpy(request.room + offsetof(FILE_RENAME_INFO, FileName), path, size);
    return SetFileInformationByHandle(handle, FileRenameInfo, &request, sizeof request);
}

static const wchar_t *name_aside(wchar_t *out, const wchar_t *target, int number) {
    const wchar_t digits[] = {(wchar_t)(L'0' + number / 10), (wchar_t)(L'0' + number % 10), 0};
    return wcscat(wcscat(wcscpy(out, target), L".replaced"), digits);
}

// An earlier one may still be mapped, and then keeps its name until a later write.
static bool replace_mapped(HANDLE handle, const wchar_t *target) {
    wchar_t finished[PATH_ROOM], aside[PATH_ROOM];
    if (!rename_to(handle, with_suffix(finished, target, FINISHED_SUFFIX))) return false;
    for (int number = 0; !MoveFileExW(target, name_aside(aside, target, number), 0); number++)
        if (GetLastError() != ERROR_ALREADY_EXISTS || number + 1 == MOST_SET_ASIDE) return false;
    if (rename_to(handle, target)) return true;
    const DWORD reason = GetLastError();
    MoveFileExW(aside, target, 0);
    SetLastError(reason);
    return false;
}

static void delete_leftovers(const wchar_t *target) {
    wchar_t name[PATH_ROOM];
    DeleteFileW(with_suffix(name, target, FINISHED_SUFFIX));
    for (int number = 0; number < MOST_SET_ASIDE; number++)
        DeleteFileW(name_aside(name, target, number));
}

fk_status fk_file_replace(const char *path, fk_bytes bytes, fk_problem *problem) {
    wchar_t target[PATH_ROOM], unfinished[PATH_ROOM];
    if (!widen(target, path)) return trouble(problem, "write");
    const DWORD old = GetFileAttributesW(target);
    if (old != INVALID_FILE_ATTRIBUTES &&
        old & (FILE_ATTRIBUTE_READONLY | FILE_ATTRIBUTE_DIRECTORY))
        return fk_fail(problem, FK_IO, "cannot replace a directory or a read-only file");
    // While it is open, no other writer can open or rename it.
    HANDLE handle = open_patiently(with_suffix(unfinished, target, L"" FK_UNFINISHED_SUFFIX),
                                   GENERIC_WRITE | DELETE, 0, CREATE_ALWAYS);
    if (handle == INVALID_HANDLE_VALUE) return trouble(problem, "write");
    fk_status status =
        write_all(handle, bytes) && FlushFileBuffers(handle) ? FK_OK : trouble(problem, "write");
    for (DWORD tries = 1; status == FK_OK; tries++) {
        if (rename_to(handle, target) || (is_busy() && replace_mapped(handle, target))) break;
        if (!waits_for_another_try(tries)) status = trouble(problem, "replace");
    }
    if (status == FK_OK)
        FlushFileBuffers(handle); // For the new name.
    else
        SetFileInformationByHandle(handle, FileDispositionInfo, &(FILE_DISPOSITION_INFO){TRUE},
                                   sizeof(FILE_DISPOSITION_INFO));
    CloseHandle(handle);
    if (status == FK_OK) delete_leftovers(target);
    return status;
}

#endif
