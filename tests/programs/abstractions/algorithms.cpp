// Standard algorithms with lambdas.
#include <algorithm>
#include <cstdio>
#include <numeric>
#include <vector>

int main() {
  std::vector<int> values(20000);
  std::iota(values.begin(), values.end(), 1);
  int factor = 7919;
  std::transform(values.begin(), values.end(), values.begin(), [&](int x) { return x * factor % 10007; });
  auto evens = std::count_if(values.begin(), values.end(), [](int x) { return x % 2 == 0; });
  values.erase(std::remove_if(values.begin(), values.end(), [](int x) { return x < 100; }), values.end());
  std::reverse(values.begin(), values.end());
  long dot = std::inner_product(values.begin(), values.end(), values.rbegin(), 0L);
  int most = *std::max_element(values.begin(), values.end());
  std::printf("%ld %ld %d\n", evens, dot, most);
}
