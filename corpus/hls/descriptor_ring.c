// A scatter-gather DMA engine that follows a ring of linked descriptors.
#include <stdint.h>
#include <stdio.h>

#define RING_SIZE 6
#define BURST 8

typedef struct {
  uint16_t source, destination, length;
} Transfer;

typedef struct Descriptor {
  Transfer transfer;
  enum { OWNED_BY_DRIVER, OWNED_BY_ENGINE, COMPLETE } state;
  struct Descriptor *next;
} Descriptor;

typedef struct {
  Descriptor *current;
  uint16_t progress;
  uint32_t bursts, idle;
} Engine;

typedef struct {
  Descriptor *submit, *reap;
  int in_flight;
} Driver;

static Descriptor ring[RING_SIZE];
static uint8_t memory[512];

static int submit(Driver *driver, Transfer transfer) {
  Descriptor *slot = driver->submit;
  if (slot->state != OWNED_BY_DRIVER)
    return 0;
  slot->transfer = transfer;
  slot->state = OWNED_BY_ENGINE;
  driver->submit = slot->next;
  driver->in_flight++;
  return 1;
}

static void reap(Driver *driver) {
  for (; driver->reap->state == COMPLETE; driver->reap = driver->reap->next) {
    Descriptor *done = driver->reap;
    printf("slot %d: %d bytes to %d\n", (int)(done - ring), done->transfer.length,
           done->transfer.destination);
    done->state = OWNED_BY_DRIVER;
    driver->in_flight--;
  }
}

static void engine_step(Engine *engine) {
  if (engine->current->state != OWNED_BY_ENGINE) {
    engine->idle++;
    return;
  }
  const Transfer *t = &engine->current->transfer;
  for (int i = 0; i < BURST && engine->progress < t->length; i++, engine->progress++)
    memory[t->destination + engine->progress] = memory[t->source + engine->progress];
  engine->bursts++;
  if (engine->progress == t->length) {
    engine->current->state = COMPLETE;
    engine->current = engine->current->next;
    engine->progress = 0;
  }
}

int main(void) {
  for (int i = 0; i < 256; i++)
    memory[i] = (uint8_t)(i * 7 + 1);
  // The ring's order is not the array's.
  for (int i = 0; i < RING_SIZE; i++)
    ring[i].next = &ring[(i + 5) % RING_SIZE];

  Driver driver = {&ring[2], &ring[2], 0};
  Engine engine = {.current = &ring[2]};
  uint16_t gathered = 0;
  for (int cycle = 0, sent = 0; sent < 14 || driver.in_flight > 0; cycle++) {
    Transfer next = {(uint16_t)(sent * 53 % 200), (uint16_t)(256 + gathered),
                     (uint16_t)(3 + sent * 11 % 23)};
    if (sent < 14 && submit(&driver, next)) {
      sent++;
      gathered += next.length;
    }
    engine_step(&engine);
    if (cycle % 9 == 8)
      reap(&driver);
  }

  uint32_t checksum = 0;
  for (int i = 0; i < gathered; i++)
    checksum = checksum * 31 + memory[256 + i];
  printf("%d bytes, %d bursts, %d idle, checksum %08lx\n", gathered, (int)engine.bursts,
         (int)engine.idle, (unsigned long)checksum);
  return 0;
}
