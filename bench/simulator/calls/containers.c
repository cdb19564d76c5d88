/* The parts of std::map, std::set and std::list that libstdc++ does not keep in its headers. */
#include "simulator/calls/models.h"

/* The container holds a header node, which is the root's parent and whose parent is the root. */
struct tree_node {
    enum { RED, BLACK } colour;
    struct tree_node *parent, *left, *right;
};

struct tree_node *
real_tree_next(struct tree_node *node) __asm__("_ZSt18_Rb_tree_incrementPSt18_Rb_tree_node_base");
struct tree_node *real_tree_previous(struct tree_node *node) __asm__(
    "_ZSt18_Rb_tree_decrementPSt18_Rb_tree_node_base");

/* Rebalancing may rewrite the links of any node. So it counts as writing the header, and a step of
 * an iterator as reading it, just as C++ says that an iterator may access its container. */
static struct tree_node *read_tree(struct tree_node *node) {
    plain_read(&node->parent, 3 * sizeof(void *));
    const struct tree_node *header = node;
    while (header->parent && (header->colour != RED || header->parent->parent != header))
        header = header->parent;
    plain_read(&header->parent, sizeof(void *));
    return node;
}

struct tree_node *cpp_tree_next(struct tree_node *node) {
    return real_tree_next(read_tree(node));
}

struct tree_node *cpp_tree_previous(struct tree_node *node) {
    return real_tree_previous(read_tree(node));
}

/* A list is a ring of nodes, one of which is its head. */
struct list_node {
    struct list_node *next, *previous;
};

static struct list_node *follow(struct list_node *const *link) {
    plain_read(link, sizeof(void *));
    return *link;
}

static void join(struct list_node *first, struct list_node *second) {
    plain_write(&first->next, sizeof(void *));
    first->next = second;
    plain_write(&second->previous, sizeof(void *));
    second->previous = first;
}

void cpp_list_hook(struct list_node *node, struct list_node *before) {
    join(follow(&before->previous), node);
    join(node, before);
}

void cpp_list_unhook(struct list_node *node) {
    struct list_node *previous = follow(&node->previous);
    join(previous, follow(&node->next));
}

/* Moves the nodes from `first` up to `end`, but not that one. */
void cpp_list_transfer(struct list_node *before, struct list_node *first, struct list_node *end) {
    if (before == end) return;
    struct list_node *last = follow(&end->previous);
    join(follow(&first->previous), end);
    join(follow(&before->previous), first);
    join(last, before);
}

void cpp_list_reverse(struct list_node *head) {
    struct list_node *node = head;
    do {
        plain_write(node, sizeof *node);
        *node = (struct list_node){node->previous, node->next};
        node = node->previous;
    } while (node != head);
}

/* `ends` is what the head `old` held. */
static void give_nodes(struct list_node *head, struct list_node ends, const struct list_node *old) {
    bool is_empty = ends.next == old;
    join(head, is_empty ? head : ends.next);
    if (!is_empty) join(ends.previous, head);
}

void cpp_list_swap(struct list_node *one, struct list_node *other) {
    plain_read(one, sizeof *one);
    plain_read(other, sizeof *other);
    struct list_node ends_of_one = *one, ends_of_other = *other;
    give_nodes(one, ends_of_other, other);
    give_nodes(other, ends_of_one, one);
}
