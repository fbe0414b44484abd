// Sorting records with a lambda, and searching them.
#include <algorithm>
#include <cstdio>
#include <vector>

struct Record { int key; float weight; };

int main() {
  std::vector<Record> records;
  for (int i = 0; i < 5000; i++) records.push_back({i * 7919 % 10007, float(i % 13)});
  auto by_key = [](const Record &a, const Record &b) { return a.key < b.key; };
  std::sort(records.begin(), records.end(), by_key);
  double total = 0;
  for (int key = 0; key < 10007; key += 3) {
    auto found = std::lower_bound(records.begin(), records.end(), Record{key, 0}, by_key);
    if (found != records.end() && found->key == key) total += found->weight;
  }
  std::printf("%.1f\n", total);
}
