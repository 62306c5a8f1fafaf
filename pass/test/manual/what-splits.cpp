// The standard containers that the manual's table lists as split.

// RUN: rm-struct --strict %s -o %t.bc --list | FileCheck %s
// RUN: rm-struct-check %s --flattened=%t.bc

#include <utility>
#include <vector>

// CHECK: split 'pairs': i32 pairs.first[2], i16 pairs.second[2]
std::pair<int, short> pairs[2];

struct Item { int key; short uses; };

// CHECK: split 'items' in 'main':
// CHECK: split '{{.+}}' in {{.*}}allocate{{.*}}: i32 {{.+}}[], i16 {{.+}}[]
int main(int argc, char **) {
  pairs[argc] = std::make_pair(1, 2);
  std::vector<Item> items;
  for (int i = 0; i < 5; i++)
    items.push_back({i, pairs[1].second});
  return items[argc].key + items[4].uses + pairs[1].first;
}
