// A mesh network on chip: a grid of routers, each holding a queue of flits per port.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define SIDE 3
#define QUEUE_DEPTH 3

enum Port { LOCAL, EAST, WEST, SOUTH, NORTH, PORTS };

struct Coord {
  int8_t x, y;
};

struct Flit {
  struct Coord from, to;
  uint8_t hops;
  uint16_t payload;
};

// A shift register: the oldest flit is always in slot 0.
struct Queue {
  struct Flit slots[QUEUE_DEPTH];
  int length;
};

struct Router {
  struct Coord at;
  struct Queue in[PORTS];
  uint8_t next_grant;
  struct {
    uint32_t flits, hops, checksum;
  } received;
};

static const struct Coord step[PORTS] = {{0, 0}, {1, 0}, {-1, 0}, {0, 1}, {0, -1}};
static struct Router mesh[SIDE][SIDE];

static int enqueue(struct Queue *queue, const struct Flit *flit) {
  if (queue->length == QUEUE_DEPTH)
    return 0;
  queue->slots[queue->length++] = *flit;
  return 1;
}

static void dequeue(struct Queue *queue) {
  queue->length--;
  memmove(&queue->slots[0], &queue->slots[1], queue->length * sizeof(struct Flit));
}

static enum Port route(struct Coord at, struct Coord to) {
  if (to.x != at.x)
    return to.x > at.x ? EAST : WEST;
  if (to.y != at.y)
    return to.y > at.y ? SOUTH : NORTH;
  return LOCAL;
}

static int forward(struct Router *router, struct Flit flit) {
  enum Port out = route(router->at, flit.to);
  if (out == LOCAL) {
    router->received.flits++;
    router->received.hops += flit.hops;
    router->received.checksum = router->received.checksum * 33 + flit.payload + flit.from.x;
    return 1;
  }
  struct Router *neighbour = &mesh[router->at.y + step[out].y][router->at.x + step[out].x];
  flit.hops++;
  return enqueue(&neighbour->in[out], &flit);
}

// Moves at most one flit, serving the ports in turn.
static void tick(struct Router *router) {
  for (int i = 0; i < PORTS; i++) {
    int port = (router->next_grant + i) % PORTS;
    struct Queue *queue = &router->in[port];
    if (queue->length > 0 && forward(router, queue->slots[0])) {
      dequeue(queue);
      router->next_grant = (uint8_t)((port + 1) % PORTS);
      return;
    }
  }
}

int main(void) {
  for (int8_t y = 0; y < SIDE; y++)
    for (int8_t x = 0; x < SIDE; x++)
      mesh[y][x].at = (struct Coord){x, y};

  int refused = 0;
  for (int cycle = 0; cycle < 80; cycle++) {
    for (int n = 0; n < SIDE * SIDE; n++) {
      struct Router *router = &mesh[n / SIDE][n % SIDE];
      if (cycle < 30 && (cycle + n) % 2 == 0) {
        struct Flit flit = {.from = router->at,
                            .to = {(cycle + 2 * n) % SIDE, (cycle / 4 + n) % SIDE},
                            .payload = (uint16_t)(cycle * 100 + n)};
        refused += !enqueue(&router->in[LOCAL], &flit);
      }
      tick(router);
    }
  }

  printf("%d refused\n", refused);
  for (int y = 0; y < SIDE; y++)
    for (const struct Router *r = mesh[y]; r < mesh[y] + SIDE; r++)
      printf("(%d,%d): %d flits, %d hops, %08lx\n", r->at.x, r->at.y, (int)r->received.flits,
             (int)r->received.hops, (unsigned long)r->received.checksum);
  return 0;
}
