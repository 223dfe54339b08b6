#include "process.hpp"

#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <stdexcept>

namespace bench {

namespace {

// What follows `label` and its colon, on the first line that starts with it.
std::string field_of(const char *path, const char *label) {
    std::string value = "unknown";
    FILE *file = std::fopen(path, "r");
    if (!file) return value;
    for (char line[256]; std::fgets(line, sizeof line, file);) {
        if (std::strncmp(line, label, std::strlen(label)) != 0) continue;
        const char *rest = line + std::strlen(label);
        rest += std::strspn(rest, ": \t");
        value.assign(rest, std::strcspn(rest, "\n"));
        break;
    }
    (void)std::fclose(file);
    return value;
}

} // namespace

std::string processor_name() {
    return field_of("/proc/cpuinfo", "model name");
}

std::string huge_page_mode() {
    if (field_of("/proc/self/status", "THP_enabled") == "0") return "off";
    const std::string modes = field_of("/sys/kernel/mm/transparent_hugepage/enabled", "");
    const size_t chosen = modes.find('[') + 1;
    return modes.substr(chosen, modes.find(']') - chosen);
}

void forbid_huge_pages() {
#ifdef __linux__
    if (prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0) == 0) return;
#endif
    throw std::runtime_error("Huge pages cannot be turned off here.");
}

void settle_malloc() {
#ifdef __GLIBC__
    // The highest that glibc raises them to by itself.
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
#endif
}

#ifdef BENCH_MEASURES_MEMORY

namespace {

double bytes_in(const char *path, const char *label) {
    return 1024 * std::stod(field_of(path, label));
}

// Counted page by page, where the figures in `status` lag a little.
double resident_now() {
    malloc_trim(0);
    return bytes_in("/proc/self/smaps_rollup", "Rss");
}

} // namespace

double resident_growth(Resident when, const std::function<void()> &warm_up,
                       const std::function<void()> &work) {
    int ends[2];
    double growth = 0;
    if (pipe(ends) != 0) throw std::runtime_error("no pipe");
    malloc_trim(0); // A child's peak starts at its parent's present size.
    (void)std::fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
        mallopt(M_MMAP_THRESHOLD, 128 << 10);
        mallopt(M_TRIM_THRESHOLD, 128 << 10);
        warm_up();
        resident_now();
        const double before = resident_now();
        work();
        growth = resident_now() - before;
        const double peak = bytes_in("/proc/self/status", "VmHWM") - before;
        if (when == Resident::at_the_peak && peak > growth) growth = peak;
        _exit(write(ends[1], &growth, sizeof growth) != sizeof growth);
    }
    close(ends[1]);
    const bool answered = read(ends[0], &growth, sizeof growth) == sizeof growth;
    close(ends[0]);
    if (child > 0) waitpid(child, nullptr, 0);
    if (!answered) throw std::runtime_error("the forked process failed");
    return growth;
}

#endif

} // namespace bench
