// Runs advance.flat of particles.cl from the SPIR-V file that is its argument, and compares the
// result with that of the kernel's source as C.

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

#define kernel static
#define global
#include "particles.cl"

static void check(cl_int status, const char *step) {
  if (status != CL_SUCCESS) {
    printf("%s fails with %d\n", step, status);
    exit(1);
  }
}

int main(int argc, char **argv) {
  static char code[1 << 20];
  FILE *file = argc > 1 ? fopen(argv[1], "rb") : NULL;
  const size_t size = file ? fread(code, 1, sizeof code, file) : 0;

  static struct Particle expected[N];
  static int x[N], y[N], dx[N], dy[N], hist[N][4];
  static short hits[N];
  const struct Cfg cfg = {3, 40};
  for (int i = 0; i < N; i++)
    expected[i] = (struct Particle){{x[i] = i, y[i] = -i}, {dx[i] = i % 5, dy[i] = 2}, hits[i] = 7,
                                    {0, hist[i][1] = i, 0, 0}};
  advance(expected, cfg);

  cl_platform_id platform;
  cl_device_id device;
  cl_int status;
  check(clGetPlatformIDs(1, &platform, NULL), "platform");
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL), "device");
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  check(status, "context");
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, &status);
  check(status, "queue");
  cl_program program = clCreateProgramWithIL(context, code, size, &status);
  check(status, "loading");
  check(clBuildProgram(program, 1, &device, "", NULL, NULL), "building");
  cl_kernel flat = clCreateKernel(program, "advance.flat", &status);
  check(status, "kernel");

  void *const fields[] = {x, y, dx, dy, hits, hist};
  const size_t sizes[] = {sizeof x, sizeof y, sizeof dx, sizeof dy, sizeof hits, sizeof hist};
  cl_mem buffers[6];
  for (int i = 0; i < 6; i++) {
    buffers[i] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizes[i], fields[i], &status);
    check(clSetKernelArg(flat, i, sizeof(cl_mem), &buffers[i]), "buffer");
  }
  check(clSetKernelArg(flat, 6, sizeof cfg.dt, &cfg.dt), "dt");
  check(clSetKernelArg(flat, 7, sizeof cfg.wall, &cfg.wall), "wall");
  const size_t one = 1;
  check(clEnqueueNDRangeKernel(queue, flat, 1, NULL, &one, &one, 0, NULL, NULL), "running");
  for (int i = 0; i < 6; i++)
    check(clEnqueueReadBuffer(queue, buffers[i], CL_TRUE, 0, sizes[i], fields[i], 0, NULL, NULL), "reading");

  int right = 0;
  for (int i = 0; i < N; i++) {
    const struct Particle *e = &expected[i];
    right += e->pos.x == x[i] && e->pos.y == y[i] && e->hits == hits[i] &&
             e->hist[0] == hist[i][0] && e->hist[1] == hist[i][1] && e->hist[3] == hist[i][3];
  }
  printf("%d of %d particles are right\n", right, N);
}
