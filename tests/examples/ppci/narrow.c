unsigned crc(char *text) {
  unsigned sum = 0xffffffffu;
  for (; *text; text++) {
    sum ^= (unsigned char)*text;
    for (int k = 0; k < 8; k++) sum = sum & 1 ? (sum >> 1) ^ 0xedb88320u : sum >> 1;
  }
  return ~sum;
}
int wrap(unsigned char start, short step) {
  int count = 0;
  signed char small = 100;
  for (unsigned char i = start; i != 9; i++) { small += step; count += small; }
  return count;
}
int main() {
  unsigned big = 4000000000u;
  unsigned short half = 65530;
  put(crc("loop pass"));
  put(wrap(250, 77));
  for (int i = 0; i < 10; i++) { half += i; put(half); put(big / (i + 1) > 7u); put(-i % 3); }
  for (unsigned i = 5; i < 100u; i--) put(big >> i);
  return 0;
}
