#ifndef FCVA_VERSION_H
#define FCVA_VERSION_H

#define FCVA_VERSION "0.2.0"
/* The "format" of --json answers and of report.json. */
#define FCVA_FORMAT 1
#endif
