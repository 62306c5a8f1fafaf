// Three dataflow stages joined by FIFOs of structs, with back-pressure.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define FIFO_DEPTH 4
#define CHANNELS 3

typedef struct {
  int16_t value;
  uint8_t channel;
  bool last;
  uint32_t timestamp;
} Sample;

typedef struct {
  Sample slots[FIFO_DEPTH];
  uint8_t head, fill;
  uint16_t stalls;
} Fifo;

typedef struct {
  int32_t total;
  Sample peak;
} ChannelStats;

static bool fifo_push(Fifo *fifo, Sample sample) {
  if (fifo->fill == FIFO_DEPTH) {
    fifo->stalls++;
    return false;
  }
  fifo->slots[(fifo->head + fifo->fill++) % FIFO_DEPTH] = sample;
  return true;
}

static const Sample *fifo_front(const Fifo *fifo) {
  return fifo->fill ? &fifo->slots[fifo->head] : NULL;
}

static Sample fifo_pop(Fifo *fifo) {
  Sample sample = fifo->slots[fifo->head];
  fifo->head = (fifo->head + 1) % FIFO_DEPTH;
  fifo->fill--;
  return sample;
}

static void produce(Fifo *out, uint32_t cycle) {
  static int sent;
  Sample sample = {(int16_t)(sent * 613 % 401 - 200), (uint8_t)(sent % CHANNELS), sent == 39,
                   cycle};
  if (sent < 40 && fifo_push(out, sample))
    sent++;
}

static void smooth(Fifo *in, Fifo *out) {
  static Sample previous[CHANNELS];
  const Sample *next = fifo_front(in);
  if (!next)
    return;
  Sample mean = *next;
  mean.value = (int16_t)((next->value + previous[next->channel].value) / 2);
  if (fifo_push(out, mean))
    previous[mean.channel] = fifo_pop(in);
}

// Returns whether the stream has ended.
static bool consume(Fifo *in, ChannelStats stats[CHANNELS]) {
  if (!fifo_front(in))
    return false;
  Sample sample = fifo_pop(in);
  ChannelStats *own = &stats[sample.channel];
  own->total += sample.value;
  if (sample.value > own->peak.value)
    own->peak = sample;
  return sample.last;
}

int main(void) {
  Fifo raw = {0}, smoothed = {0};
  ChannelStats stats[CHANNELS] = {0};
  uint32_t cycle = 0;
  for (bool done = false; !done; cycle++) {
    produce(&raw, cycle);
    smooth(&raw, &smoothed);
    if (cycle % 3 != 0)
      done = consume(&smoothed, stats);
  }
  printf("%d cycles, stalls %d and %d\n", (int)cycle, raw.stalls, smoothed.stalls);
  for (int c = 0; c < CHANNELS; c++)
    printf("channel %d: total %d, peak %d at %d\n", c, (int)stats[c].total, stats[c].peak.value,
           (int)stats[c].peak.timestamp);
  return 0;
}
