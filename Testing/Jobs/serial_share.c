/* Prints the share of each job's time in which only one thread works. */
#include "job_inputs.h"
#include "jobs.h"
#include "sampler.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int count, char **arguments) {
  int threads = 2, functions = 0, all_functions = 0;
  double scale = 1;
  for (int option; (option = getopt(count, arguments, "t:f:p:s:")) != -1;)
    switch (option) {
    case 't': threads = (int)strtol(optarg, NULL, 10); break;
    case 'f': functions = (int)strtol(optarg, NULL, 10); break;
    case 'p': all_functions = (int)strtol(optarg, NULL, 10); break;
    case 's': scale = strtod(optarg, NULL); break;
    default:
      fputs("usage: serial_share [-t THREADS] [-f SERIAL_FUNCTIONS] [-p PROFILED_FUNCTIONS] "
            "[-s SCALE] [JOB...]\n",
            stderr);
      return 2;
    }
  printf("\nWith %d threads%s\n%-30s %9s %7s %14s\n", threads,
         has_bone() ? "" : ", and a gyroid in place of the bone", "", "ms", "serial", "figure");
  for (const job *own = all_jobs; own->name; own++) {
    if (!is_chosen(own, count - optind, arguments + optind))
      continue;
    prepare_sampler(threads);
    const job_run run = run_job(
        own, (job_run){{ARETE_BACKEND_OPENMP, .threads = threads}, scale, .watch = sample_threads},
        3);
    if (run.status.code != ARETE_OK) {
      printf("FAILED %s: %s\n", own->title, run.status.error);
      return 1;
    }
    printf("%-30s %9.0f %6.1f%% %14.9g\n", own->title, 1e3 * run.seconds, 100 * serial_share(),
           run.figure);
    if (functions > 0)
      print_functions(true, functions);
    if (all_functions > 0 && puts("  Of the first thread:"))
      print_functions(false, all_functions);
    fflush(stdout);
  }
  return 0;
}
