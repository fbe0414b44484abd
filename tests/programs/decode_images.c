// Prints a line for each image file given: its width, its height and its bytes in hexadecimal.
#define STB_IMAGE_IMPLEMENTATION
#define STBI_NO_THREAD_LOCALS // lli has no thread-local storage.
#include <stb/stb_image.h>

int main(int argc, char **argv) {
  for (int file = 1; file < argc; file++) {
    int width, height, channels;
    unsigned char *pixels = stbi_load(argv[file], &width, &height, &channels, 0);
    if (!pixels) {
      fprintf(stderr, "%s: %s\n", argv[file], stbi_failure_reason());
      return 1;
    }
    printf("%d %d ", width, height);
    for (int i = 0; i < width * height * channels; i++)
      printf("%02x", pixels[i]);
    printf("\n");
    stbi_image_free(pixels);
  }
  return 0;
}
