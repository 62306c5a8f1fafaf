// Each type has a pool of its own. The node after the last fails as its allocator would, the others
// keep their contents, and a freed node can be had again.

// RUN: rm-struct --strict --pool=5 %s -o %t.ll --list --report=%t.json | FileCheck %s
// RUN: tr -d ' \n' < %t.json | FileCheck %s --check-prefix=JSON
// RUN: timeout 60 lli %t.ll | FileCheck %s --check-prefix=OUT --match-full-lines
// RUN: rm-struct --pool=5 %t.ll -S -o - | sed 's/;.*//' | diff - <(sed 's/;.*//' %t.ll)

// Five keys, five links and a free list of five, with two counters.
// CHECK: split '{{.*}}.pool': i32 {{.*}}.pool.key[5], i64 {{.*}}.pool.next[5]; a pool of 88 bytes
// JSON: "pool":{"bytes":88,"nodes":5}

// OUT:      malloc: 5 nodes, sum 10; again 0
// OUT-NEXT: new: threw after 5, sum 10; nothrow null

// A pool that would be packed all the same is given up, so its size is no limit.
// RUN: rm-struct --pool=5 -DOBSERVED %s -o %t.ll 2>&1 | FileCheck %s --check-prefix=GIVEN-UP
// RUN: timeout 60 lli %t.ll | FileCheck %s --check-prefix=UNLIMITED
// GIVEN-UP: the blocking use is the call of 'memchr'
// UNLIMITED: malloc: 9 nodes

// RUN: exits 2 rm-struct --pool=0 %s --list 2>&1 | FileCheck %s --check-prefix=ZERO
// ZERO: --pool=0 is not 1..67108864

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>

struct Item { int key; Item *next; };
struct Tree { short key; Tree *left, *right; };

static void fromMalloc() {
  Item *list = nullptr;
  int count = 0, sum = 0;
  for (Item *item; count < 9 && (item = static_cast<Item *>(malloc(sizeof(Item)))); list = item)
    item->key = count++, item->next = list;
  for (Item *item = list; item; item = item->next)
    sum += item->key;
#ifdef OBSERVED
  sum += !memchr(list, 0, sizeof *list);
#endif
  Item *rest = list->next;
  free(list);
  list = static_cast<Item *>(calloc(1, sizeof(Item)));
  list->next = rest;
  printf("malloc: %d nodes, sum %d; again %d\n", count, sum, list->key);
}

static int total(const Tree *tree) { return tree ? tree->key + total(tree->left) + total(tree->right) : 0; }

static void fromNew() {
  Tree *root = nullptr;
  short count = 0;
  try {
    for (; count < 9; count++)
      root = new Tree{count, count % 2 ? root : nullptr, count % 2 ? nullptr : root};
  } catch (const std::bad_alloc &) {
    printf("new: threw after %d, sum %d; ", count, total(root));
  }
  root->left = new (std::nothrow) Tree{};
  puts(root->left ? "nothrow node" : "nothrow null");
}

int main() { fromMalloc(), fromNew(); }
