// A write-back cache whose lines are on a doubly linked recency ring and in hash chains.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define LINES 8
#define BUCKETS 4
#define LINE_WORDS 4
#define MEMORY_WORDS 128

struct Line {
  struct Line *newer, *older;
  struct Line *same_bucket;
  uint16_t tag;
  bool valid, dirty;
  uint32_t words[LINE_WORDS];
};

struct Request {
  uint16_t address;
  bool write;
  uint32_t data;
};

struct Response {
  uint32_t data;
  bool hit;
};

static uint32_t memory[MEMORY_WORDS];
static struct Line lines[LINES];
static struct Line anchor; // Closes the ring: anchor.older is the newest line.
static struct Line *buckets[BUCKETS];
static struct {
  int fills, write_backs;
} traffic;

static void make_newest(struct Line *line) {
  if (line->newer) {
    line->newer->older = line->older;
    line->older->newer = line->newer;
  }
  line->older = anchor.older;
  line->newer = &anchor;
  anchor.older->newer = line;
  anchor.older = line;
}

// The link that points at the line with this tag, or the null link that ends its chain.
static struct Line **find_link(uint16_t tag) {
  struct Line **link = &buckets[tag % BUCKETS];
  while (*link && (*link)->tag != tag)
    link = &(*link)->same_bucket;
  return link;
}

static void evict(struct Line *line) {
  if (!line->valid)
    return;
  if (line->dirty) {
    memcpy(&memory[line->tag * LINE_WORDS], line->words, sizeof line->words);
    traffic.write_backs++;
  }
  *find_link(line->tag) = line->same_bucket;
  line->valid = line->dirty = false;
}

static struct Response serve(struct Request request) {
  uint16_t tag = request.address / LINE_WORDS;
  struct Line *line = *find_link(tag);
  struct Response response = {0, line != NULL};
  if (!line) {
    line = anchor.newer;
    evict(line);
    memcpy(line->words, &memory[tag * LINE_WORDS], sizeof line->words);
    line->tag = tag;
    line->valid = true;
    line->same_bucket = NULL;
    *find_link(tag) = line;
    traffic.fills++;
  }
  make_newest(line);

  uint32_t *word = &line->words[request.address % LINE_WORDS];
  response.data = *word;
  if (request.write) {
    *word = request.data;
    line->dirty = true;
  }
  return response;
}

int main(void) {
  anchor.newer = anchor.older = &anchor;
  for (int i = 0; i < LINES; i++)
    make_newest(&lines[i]);

  int hits = 0;
  uint32_t checksum = 0;
  for (uint32_t n = 0; n < 300; n++) {
    struct Request request = {(uint16_t)((n / 4 + n * n % 29) % MEMORY_WORDS), n % 3 == 0, n * 977};
    struct Response response = serve(request);
    hits += response.hit;
    checksum = checksum * 31 + response.data;
  }

  printf("newest first:");
  for (struct Line *line = anchor.older; line != &anchor; line = line->older) {
    printf(" %d%s", line->tag, line->dirty ? "*" : "");
    evict(line);
  }
  for (int i = 0; i < MEMORY_WORDS; i++)
    checksum = checksum * 31 + memory[i];
  printf("\n%d hits, %d fills, %d write-backs, checksum %08lx\n", hits, traffic.fills,
         traffic.write_backs, (unsigned long)checksum);
  return 0;
}
