// Stands in for what ccminer's configure script finds on Linux.
#pragma once
#define PACKAGE_NAME "ccminer"
#define PACKAGE_URL ""
#define PACKAGE_VERSION "0"
#define HAVE_ALLOCA_H 1
#define HAVE_GETOPT_LONG 1
#define HAVE_SYSLOG_H 1
#define STDC_HEADERS 1
