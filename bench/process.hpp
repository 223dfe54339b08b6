// What the benchmarks ask of the operating system and of malloc.
#pragma once

#include <functional>
#include <string>

namespace bench {

std::string processor_name();
std::string huge_page_mode();
void forbid_huge_pages();

// glibc maps large blocks afresh until it has seen one freed. This puts it in the state of a
// program that has run for a while, so that no case depends on which ran before it.
void settle_malloc();

#ifdef __GLIBC__
#define BENCH_MEASURES_MEMORY

enum class Resident { at_the_end, at_the_peak };

// By how many bytes `work` raises the resident size of a forked process, whose malloc maps large
// blocks as a new program's does. `warm_up` runs before that, to bring in the code.
double resident_growth(Resident when, const std::function<void()> &warm_up,
                       const std::function<void()> &work);
#endif

} // namespace bench
