// Strings in an ordered map.
#include <cstdio>
#include <map>
#include <string>

int main() {
  std::string text;
  for (int i = 0; i < 20000; i++) text += i * i % 7 == 1 ? ' ' : char('a' + i * 31 % 97 % 5);
  std::map<std::string, int> counts;
  std::string word;
  for (char letter : text) {
    if (letter != ' ') { word.push_back(letter); continue; }
    counts[word]++;
    word.clear();
  }
  unsigned sum = 0;
  for (const auto &[each, count] : counts) sum = sum * 31 + each.size() * count;
  std::printf("%zu %u\n", counts.size(), sum);
}
