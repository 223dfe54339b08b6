#include "common/platform.h"

#ifdef _WIN32

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <shellapi.h>
#include <stdlib.h>

enum { LONGEST_PATH = 32767 };

static UINT console_code_page;

static void restore_console(void) {
    (void)fflush(NULL);
    (void)SetConsoleOutputCP(console_code_page);
}

// Those that main() gets are in the ANSI code page, which lacks most characters. These last until
// the program ends.
static char **utf8_arguments(void) {
    int count = 0;
    wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), &count);
    char **args = wide ? calloc((size_t)count + 1, sizeof *args) : NULL;
    for (int i = 0; args && i < count; i++) {
        const size_t room = 3 * wcslen(wide[i]) + 1;
        args[i] = calloc(room, 1);
        if (!args[i]) return NULL;
        (void)WideCharToMultiByte(CP_UTF8, 0, wide[i], -1, args[i], (int)room, NULL, NULL);
    }
    (void)LocalFree(wide);
    return args;
}

char **platform_start(char **argv) {
    (void)argv;
    (void)_setmode(_fileno(stdin), _O_BINARY);
    // Unbuffered, a console would get each byte of a character apart.
    (void)setvbuf(stdout, NULL, _IOFBF, 1 << 16);
    (void)setvbuf(stderr, NULL, _IOFBF, 1 << 16);
    console_code_page = GetConsoleOutputCP();
    if (atexit(restore_console) == 0) (void)SetConsoleOutputCP(CP_UTF8);
    return utf8_arguments();
}

FILE *platform_open_to_read(const char *path) {
    wchar_t wide[LONGEST_PATH + 1];
    if (MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, wide, LONGEST_PATH + 1))
        return _wfopen(wide, L"rb");
    errno = EINVAL;
    return NULL;
}

// tmpfile() uses the root directory, where only an administrator may write.
FILE *platform_open_temporary(void) {
    wchar_t directory[MAX_PATH + 1], path[MAX_PATH];
    if (GetTempPathW(MAX_PATH + 1, directory) && GetTempFileNameW(directory, L"fk", 0, path))
        return _wfopen(path, L"w+bD");
    errno = GetLastError() == ERROR_ACCESS_DENIED ? EACCES : ENOENT;
    return NULL;
}

size_t platform_decode_utf16(const void *utf16, size_t size, char *utf8) {
    if (size % 2) return 0;
    return (size_t)WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, utf16, (int)(size / 2), utf8,
                                       (int)(size / 2 * 3), NULL, NULL);
}

#endif
