/* Blur a small image and print a checksum. Most of the address arithmetic is loop-invariant. */
#include <stdio.h>

void blur(int width, int height, const int *restrict image, int *restrict blurred) {
  for (int y = 1; y < height - 1; y++)
    for (int x = 1; x < width - 1; x++) {
      int sum = 0;
      for (int dy = -1; dy <= 1; dy++)
        sum += image[(y + dy) * width + x];
      blurred[y * width + x] = sum / 3;
    }
}

int main(void) {
  static int image[16 * 16], blurred[16 * 16];
  for (int i = 0; i < 16 * 16; i++)
    image[i] = i * 37 % 256;
  blur(16, 16, image, blurred);
  printf("%d\n", blurred[8 * 16 + 8]);
  return 0;
}
