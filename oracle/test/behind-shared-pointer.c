// A struct that a kernel reaches only through a shared pointer is listed by its type, not its name.
// RUN: rm-struct-check %s --top=kernel --hardware --checks=report --link=before --no-run
struct Node { short kind; int length; } node;
struct Node *current = &node;
int kernel(void) { return current->length; }
int main(void) { return kernel(); }
