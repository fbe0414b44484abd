// Breadth-first search on nested vectors, with a queue and pairs.
#include <cstdio>
#include <queue>
#include <utility>
#include <vector>

using Graph = std::vector<std::vector<int>>;

static std::pair<int, long> farthest_and_total(const Graph &graph, int start) {
  std::vector<int> distance(graph.size(), -1);
  std::queue<int> waiting;
  distance[start] = 0;
  waiting.push(start);
  std::pair<int, long> result{0, 0};
  while (!waiting.empty()) {
    int node = waiting.front();
    waiting.pop();
    result = {std::max(result.first, distance[node]), result.second + distance[node]};
    for (int next : graph[node])
      if (distance[next] < 0) distance[next] = distance[node] + 1, waiting.push(next);
  }
  return result;
}

int main() {
  Graph graph(2000);
  for (int node = 0; node < 2000; node++)
    for (int k = 1; k <= 4; k++) graph[node].push_back((node * k + 7 * k) % 2000);
  long sum = 0;
  for (int start = 0; start < 10; start++) {
    auto [farthest, total] = farthest_and_total(graph, start);
    sum += farthest + total;
  }
  std::printf("%ld\n", sum);
}
