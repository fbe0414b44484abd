// Particles in a box, with small vectors that are passed and returned by value.
#include <stdio.h>

typedef struct { double x, y, z; } Vector;
typedef struct { Vector position, velocity; double mass; } Particle;

static Vector add(Vector a, Vector b) { return (Vector){a.x + b.x, a.y + b.y, a.z + b.z}; }
static Vector scale(Vector a, double k) { return (Vector){a.x * k, a.y * k, a.z * k}; }
static double dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

static void bounce(double *position, double *velocity) {
  if (*position < 0 || *position > 10) *velocity = -*velocity;
}

static void step(Particle *p, Vector gravity, double time) {
  p->velocity = add(p->velocity, scale(gravity, time));
  p->position = add(p->position, scale(p->velocity, time));
  bounce(&p->position.x, &p->velocity.x);
  bounce(&p->position.y, &p->velocity.y);
  bounce(&p->position.z, &p->velocity.z);
}

static Particle particles[200];

int main(void) {
  for (int i = 0; i < 200; i++)
    particles[i] = (Particle){{i % 10, i % 7, i % 5}, {i % 3 - 1, 1, i % 4 - 2}, 1 + i % 2};
  for (int round = 0; round < 200; round++)
    for (int i = 0; i < 200; i++) step(&particles[i], (Vector){0, -9.75, 0}, 0.0078125);
  double energy = 0;
  for (int i = 0; i < 200; i++)
    energy += particles[i].mass * dot(particles[i].velocity, particles[i].velocity) / 2;
  printf("%.3f\n", energy);
}
