// Stands in for the help text that CMake embeds.
static const char cli_help_axis_text[] = "";
