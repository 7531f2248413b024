// The programs include this header of the authors' utility library, and use
// none of it.
