// Writes one picture twice: as a PNG to the first path given, and as a JPEG to the second.
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image_write.h>

// Neither side is a multiple of a JPEG block, so decoders must handle the edges too.
enum { WIDTH = 45, HEIGHT = 35, CHANNELS = 3 };

int main(int argc, char **argv) {
  static unsigned char pixels[HEIGHT][WIDTH][CHANNELS];
  for (int y = 0; y < HEIGHT; y++)
    for (int x = 0; x < WIDTH; x++) {
      pixels[y][x][0] = 5 * x;
      pixels[y][x][1] = 7 * y;
      pixels[y][x][2] = x * y;
    }
  return !(stbi_write_png(argv[1], WIDTH, HEIGHT, CHANNELS, pixels, 0) &&
           stbi_write_jpg(argv[2], WIDTH, HEIGHT, CHANNELS, pixels, 80));
}
