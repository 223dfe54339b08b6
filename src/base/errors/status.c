#include <firkin/status.h>

const char *fk_status_text(fk_status status) {
    switch (status) {
    case FK_OK: return "ok";
    case FK_NO_MEMORY: return "out of memory";
    case FK_FULL: return "full";
    case FK_EXISTS: return "already exists";
    case FK_NOT_FOUND: return "not found";
    case FK_INVALID: return "invalid argument";
    case FK_CORRUPT: return "corrupt data";
    case FK_MISMATCH: return "type or version mismatch";
    case FK_TOO_LARGE: return "too large";
    case FK_IO: return "input or output error";
    }
    return "unknown status";
}
