// A firewall stage: parses headers with bit-fields from a word stream and applies a rule table.
#include <stdint.h>
#include <stdio.h>

enum { ICMP = 1, TCP = 6, UDP = 17 };
enum Action { DROP, ACCEPT, MARK };

struct IpHeader {
  unsigned version : 4, header_words : 4, dscp : 6, ecn : 2, length : 16;
  unsigned id : 16, dont_fragment : 1, more_fragments : 1, fragment_offset : 13;
  uint8_t ttl, protocol;
  uint32_t source, destination;
};

struct Transport {
  uint16_t source_port, destination_port;
  unsigned syn : 1, ack : 1, fin : 1;
};

struct Packet {
  struct IpHeader ip;
  struct Transport transport;
};

struct Prefix {
  uint32_t address;
  uint8_t bits;
};

struct Rule {
  struct Prefix source;
  struct {
    uint16_t low, high;
  } ports;
  uint8_t protocol;
  unsigned action : 2, new_connections_only : 1;
  signed ttl_change : 4;
  uint32_t hits;
};

static struct Rule rules[] = {
    {{0x0a000000, 8}, {0, 1023}, TCP, DROP, 1, 0, 0},
    {{0x0a000000, 7}, {0, 65535}, TCP, ACCEPT, 0, -1, 0},
    {{0x08000000, 5}, {500, 1500}, UDP, MARK, 0, -3, 0},
    {{0x00000000, 1}, {0, 65535}, ICMP, ACCEPT, 0, 2, 0},
};

static struct Packet parse(const uint32_t words[7]) {
  struct Packet p;
  p.ip.version = words[0] >> 28;
  p.ip.header_words = words[0] >> 24 & 15;
  p.ip.dscp = words[0] >> 18 & 63;
  p.ip.ecn = words[0] >> 16 & 3;
  p.ip.length = words[0] & 0xffff;
  p.ip.id = words[1] >> 16;
  p.ip.dont_fragment = words[1] >> 14 & 1;
  p.ip.more_fragments = words[1] >> 13 & 1;
  p.ip.fragment_offset = words[1] & 0x1fff;
  p.ip.ttl = (uint8_t)(words[2] >> 24);
  p.ip.protocol = (uint8_t)(words[2] >> 16);
  p.ip.source = words[3];
  p.ip.destination = words[4];
  p.transport = (struct Transport){(uint16_t)(words[5] >> 16), (uint16_t)words[5],
                                   words[6] >> 1 & 1, words[6] >> 4 & 1, words[6] & 1};
  return p;
}

static int is_valid(struct IpHeader ip) {
  return ip.version == 4 && ip.header_words >= 5 && ip.ttl > 3 &&
         !(ip.dont_fragment && (ip.more_fragments || ip.fragment_offset));
}

static int in_prefix(uint32_t address, struct Prefix prefix) {
  return (address ^ prefix.address) >> (32 - prefix.bits) == 0;
}

static struct Rule *first_match(const struct Packet *p) {
  struct Transport t = p->transport;
  for (struct Rule *r = rules; r != rules + sizeof rules / sizeof *rules; r++)
    if (r->protocol == p->ip.protocol && in_prefix(p->ip.source, r->source) &&
        t.destination_port >= r->ports.low && t.destination_port <= r->ports.high &&
        (!r->new_connections_only || (t.syn && !t.ack)))
      return r;
  return NULL;
}

static enum Action filter(struct Packet *p) {
  struct Rule *rule = is_valid(p->ip) ? first_match(p) : NULL;
  if (!rule)
    return DROP;
  rule->hits++;
  p->ip.ttl = (uint8_t)(p->ip.ttl + rule->ttl_change);
  if (rule->action == MARK) {
    p->ip.dscp = 46;
    p->ip.ecn |= 1;
  }
  return (enum Action)rule->action;
}

int main(void) {
  static const uint32_t protocols[4] = {TCP, UDP, TCP, ICMP};
  for (uint32_t n = 0; n < 32; n++) {
    uint32_t words[7] = {(n % 11 ? 0x45000000u : 0x60000000u) | n << 17 | (40 + n * 9),
                         n << 16 | (n % 7 ? 0x4000u : 0x2000u + n),
                         (n * 5 + 1) << 24 | protocols[n % 4] << 16,
                         (10 + n % 3) << 24 | n,
                         0xc0000200u + n,
                         (40000 + n) << 16 | n * 61,
                         n};
    struct Packet p = parse(words);
    enum Action action = filter(&p);
    if (action != DROP)
      printf("id %d: action %d, length %d, dscp %d, ecn %d, ttl %d, to %08lx from port %d%s\n",
             p.ip.id, action, p.ip.length, p.ip.dscp, p.ip.ecn, p.ip.ttl,
             (unsigned long)p.ip.destination, p.transport.source_port,
             p.transport.fin ? ", fin" : "");
  }
  for (int r = 0; r < 4; r++)
    printf("rule %d: %d hits\n", r, (int)rules[r].hits);
  return 0;
}
