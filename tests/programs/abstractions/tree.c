// A search tree in a pool, with recursive helpers and counters in global variables.
#include <stdio.h>

typedef struct Node { int key; struct Node *left, *right; } Node;

static Node pool[5000];
static int used;
static int modulus = 10007;
static long visits;

static Node *leaf(int key) { pool[used] = (Node){key, 0, 0}; return &pool[used++]; }
static int larger(int a, int b) { return a > b ? a : b; }
static int height(const Node *n) { return n ? 1 + larger(height(n->left), height(n->right)) : 0; }

static Node *insert(Node *node, int key) {
  if (!node) return leaf(key);
  if (key < node->key) node->left = insert(node->left, key);
  else node->right = insert(node->right, key);
  return node;
}

static int contains(const Node *node, int key) {
  visits++;
  if (!node) return 0;
  if (node->key == key) return 1;
  return contains(key < node->key ? node->left : node->right, key);
}

int main(void) {
  Node *root = 0;
  for (int i = 0; i < 5000; i++) root = insert(root, i * 6007 % modulus);
  int found = 0;
  for (int key = 0; key < modulus; key++) found += contains(root, key);
  printf("%d %d %ld\n", found, height(root), visits);
}
