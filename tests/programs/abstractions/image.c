// A blur and a threshold on an image whose pixels are reached through clamping accessors.
#include <stdio.h>
#include <stdlib.h>

typedef struct { unsigned char red, green, blue; } Pixel;
typedef struct { int width, height; Pixel *pixels; } Image;

static int clamp(int x, int low, int high) { return x < low ? low : x > high ? high : x; }
static Pixel *at(const Image *image, int x, int y) { return &image->pixels[y * image->width + x]; }
static int gray(Pixel p) { return (p.red * 77 + p.green * 150 + p.blue * 29) >> 8; }

static Pixel nearest(const Image *image, int x, int y) {
  return *at(image, clamp(x, 0, image->width - 1), clamp(y, 0, image->height - 1));
}

static Image blank(int width, int height) {
  return (Image){width, height, malloc(sizeof(Pixel) * width * height)};
}

void blur(const Image *from, Image *to) {
  for (int y = 0; y < from->height; y++)
    for (int x = 0; x < from->width; x++) {
      int red = 0, green = 0, blue = 0;
      for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) {
          Pixel p = nearest(from, x + dx, y + dy);
          red += p.red, green += p.green, blue += p.blue;
        }
      *at(to, x, y) = (Pixel){red / 9, green / 9, blue / 9};
    }
}

int main(void) {
  Image sharp = blank(120, 90), soft = blank(120, 90);
  for (int y = 0; y < sharp.height; y++)
    for (int x = 0; x < sharp.width; x++) *at(&sharp, x, y) = (Pixel){x * y, x ^ y, x + 3 * y};
  blur(&sharp, &soft);
  int bright = 0;
  for (int y = 0; y < soft.height; y++)
    for (int x = 0; x < soft.width; x++) bright += gray(*at(&soft, x, y)) > 90;
  printf("%d\n", bright);
}
