// A global holds the address of a table of pointers. Its loads are not those of the table.
// RUN: rm-struct-check %s --top=kernel --hardware
struct Node { short value; struct Node *next; };

static struct Node nodes[3] = {{4, &nodes[1]}, {5, &nodes[2]}, {6, 0}};
static struct Node *first = nodes;
static short numbers[2] = {1, 2};
static short *table[2] = {&numbers[1], &numbers[0]};
static short **row = table;

int kernel(void) { return first->next->value + **row; }

int main(void) { return kernel() - 7; }
