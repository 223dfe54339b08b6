// English words as keys.
#pragma once

#include "workload.hpp"

#include <cstdio>

namespace bench {

// In random order.
inline std::vector<std::string> read_dictionary() {
    FILE *file = std::fopen("/usr/share/dict/american-english", "r");
    if (!file) file = std::fopen("/usr/share/dict/words", "r");
    if (!file) throw std::runtime_error("there is no word list in /usr/share/dict");
    std::vector<std::string> list;
    for (char word[256]; std::fgets(word, sizeof word, file);)
        if (size_t length = std::strcspn(word, "\n"); length > 0 && length < 32)
            list.emplace_back(word, length);
    (void)std::fclose(file);
    if (list.size() < 100000) throw std::runtime_error("the word list is too short");
    Dice().shuffle(list.data(), list.size());
    return list;
}

// The dictionary, and after it as many compounds of two words as the size needs.
inline Keys<const char *> words(size_t size) {
    static const std::vector<std::string> list = read_dictionary();
    std::string text;
    std::vector<uint32_t> starts(std::max(list.size(), size + absent_keys(size)));
    for (size_t n = 0; n < starts.size(); n++) {
        const size_t first = n % list.size(), lap = n / list.size();
        starts[n] = static_cast<uint32_t>(text.size());
        text += list[first];
        if (lap > 0) (text += ' ') += list[(first + lap) % list.size()];
        text += '\0';
    }
    return [text = std::move(text), starts = std::move(starts)](size_t n) {
        return text.data() + starts[n % starts.size()];
    };
}

} // namespace bench
