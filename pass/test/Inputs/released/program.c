struct pair { short low; int high; };
static struct pair kept = {1, 2}, table[2] = {{5, 6}, {7, 8}};
static int scale(struct pair *to, struct pair by) { return to->high *= by.low + to->low + by.high; }
int main(int argc, char **argv) { return scale(&table[argc & 1], table[0]) + kept.low; }
