#include "adapters/os/system.h"

#ifdef _WIN32

#include "base/errors/problem.h"

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <bcrypt.h>
#include <sddl.h>
#include <wchar.h>

#define PATH_ROOM 4096

double fk_now(void) {
    LARGE_INTEGER count, rate;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&rate);
    return (double)count.QuadPart / (double)rate.QuadPart;
}

bool fk_random_bytes(void *out, size_t size) {
    return BCryptGenRandom(NULL, out, (ULONG)size, BCRYPT_USE_SYSTEM_PREFERRED_RNG) == 0;
}

// All rights for this user and for the system, and none inherited.
static bool make_private(SECURITY_ATTRIBUTES *rights) {
    union {
        TOKEN_USER token;
        char room[sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE];
    } user;
    wchar_t *id, text[256];
    if (!GetTokenInformation(GetCurrentProcessToken(), TokenUser, &user, sizeof user,
                             &(DWORD){0}) ||
        !ConvertSidToStringSidW(user.token.User.Sid, &id))
        return false;
    (void)swprintf(text, sizeof text / sizeof *text, L"D:P(A;;FA;;;%ls)(A;;FA;;;SY)", id);
    LocalFree(id);
    return ConvertStringSecurityDescriptorToSecurityDescriptorW(
        text, SDDL_REVISION_1, &rights->lpSecurityDescriptor, NULL);
}

// Returns the error, or 0.
static DWORD write_privately(const wchar_t *path, fk_bytes bytes) {
    SECURITY_ATTRIBUTES rights = {.nLength = sizeof rights};
    if (!make_private(&rights)) return GetLastError();
    HANDLE file =
        CreateFileW(path, GENERIC_WRITE, 0, &rights, CREATE_NEW, FILE_ATTRIBUTE_NORMAL, NULL);
    DWORD written;
    const bool is_written = file != INVALID_HANDLE_VALUE &&
                            WriteFile(file, bytes.data, (DWORD)bytes.size, &written, NULL) &&
                            FlushFileBuffers(file);
    const DWORD error = is_written ? 0 : GetLastError();
    if (file != INVALID_HANDLE_VALUE) CloseHandle(file);
    LocalFree(rights.lpSecurityDescriptor);
    return error;
}

// The move replaces nothing, so servers that start together end up with one file.
fk_status fk_create_private_file(const char *path, fk_bytes bytes, fk_problem *problem) {
    wchar_t wide[PATH_ROOM], draft[PATH_ROOM + 16];
    if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, wide, PATH_ROOM))
        return fk_fail(problem, FK_IO, "the path is too long, or is not UTF-8");
    (void)swprintf(draft, sizeof draft / sizeof *draft, L"%ls.%lu", wide, GetCurrentThreadId());
    DWORD error = write_privately(draft, bytes);
    if (!error && !MoveFileW(draft, wide)) error = GetLastError();
    if (!error) return FK_OK;
    DeleteFileW(draft);
    if (error == ERROR_ALREADY_EXISTS) return FK_EXISTS;
    return fk_fail(problem, FK_IO, "cannot write the file (error %lu)", error);
}

#endif
