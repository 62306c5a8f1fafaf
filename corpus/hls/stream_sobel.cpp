// A streaming edge filter with a line buffer, a sliding window and side-band signals.
#include <cstdint>
#include <cstdio>

constexpr int width = 12, height = 8;

template <class T, int Depth> class Stream {
  T items[Depth];
  int reads = 0, writes = 0;

public:
  bool empty() const { return reads == writes; }
  T read() { return items[reads++ % Depth]; }
  Stream &operator<<(const T &item) {
    items[writes++ % Depth] = item;
    return *this;
  }
};

template <class T> struct Beat {
  T data;
  bool startOfFrame, endOfLine;
};

struct Rgb {
  uint8_t red, green, blue;
};

struct Gradient {
  int16_t dx, dy;
};

template <class T, int Rows, int Columns> struct Window {
  T cells[Rows][Columns] = {};

  void shiftIn(const T (&column)[Rows]) {
    for (int r = 0; r < Rows; r++) {
      for (int c = 0; c + 1 < Columns; c++)
        cells[r][c] = cells[r][c + 1];
      cells[r][Columns - 1] = column[r];
    }
  }

  template <class Visitor> void forEach(Visitor visit) const {
    for (int r = 0; r < Rows; r++)
      for (int c = 0; c < Columns; c++)
        visit(r, c, cells[r][c]);
  }
};

template <class T, int Rows, int Columns> struct LineBuffer {
  T lines[Rows - 1][Columns] = {};

  // Stores the pixel and gives the column that ends in it.
  void exchange(int x, T pixel, T (&column)[Rows]) {
    for (int r = 0; r + 1 < Rows; r++)
      column[r] = lines[r][x];
    column[Rows - 1] = pixel;
    for (int r = 0; r + 1 < Rows; r++)
      lines[r][x] = column[r + 1];
  }
};

static Gradient gradientOf(const Window<Rgb, 3, 3> &window) {
  static const Gradient kernel[3][3] = {
      {{-1, -1}, {0, -2}, {1, -1}}, {{-2, 0}, {0, 0}, {2, 0}}, {{-1, 1}, {0, 2}, {1, 1}}};
  Gradient sum{};
  window.forEach([&sum](int r, int c, Rgb pixel) {
    int grey = (pixel.red + 2 * pixel.green + pixel.blue) / 4;
    sum.dx = static_cast<int16_t>(sum.dx + kernel[r][c].dx * grey);
    sum.dy = static_cast<int16_t>(sum.dy + kernel[r][c].dy * grey);
  });
  return sum;
}

static void sobel(Stream<Beat<Rgb>, width> &in, Stream<Beat<Gradient>, width> &out) {
  static LineBuffer<Rgb, 3, width> buffer;
  static Window<Rgb, 3, 3> window;
  static struct {
    int x, y;
  } at;

  while (!in.empty()) {
    Beat<Rgb> beat = in.read();
    if (beat.startOfFrame)
      at = {0, 0};
    Rgb column[3];
    buffer.exchange(at.x, beat.data, column);
    window.shiftIn(column);
    if (at.x >= 2 && at.y >= 2)
      out << Beat<Gradient>{gradientOf(window), at.x == 2 && at.y == 2, beat.endOfLine};
    at.x = beat.endOfLine ? 0 : at.x + 1;
    at.y += beat.endOfLine;
  }
}

int main() {
  Stream<Beat<Rgb>, width> pixels;
  Stream<Beat<Gradient>, width> gradients;
  for (int frame = 0; frame < 2; frame++) {
    for (int y = 0; y < height; y++) {
      for (int x = 0; x < width; x++) {
        bool lit = (x - 5 - frame) * (x - 5 - frame) + (y - 4) * (y - 4) < 8;
        Rgb colour = lit ? Rgb{250, 200, 90} : Rgb{static_cast<uint8_t>(4 * x), 30, 60};
        pixels << Beat<Rgb>{colour, x == 0 && y == 0, x == width - 1};
      }
      sobel(pixels, gradients);
      while (!gradients.empty()) {
        auto beat = gradients.read();
        if (beat.startOfFrame)
          std::printf("frame %d\n", frame);
        std::printf("%d,%d%c", beat.data.dx, beat.data.dy, beat.endOfLine ? '\n' : ' ');
      }
    }
  }
}
