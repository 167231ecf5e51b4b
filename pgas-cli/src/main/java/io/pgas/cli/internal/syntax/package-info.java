/** The parser of the command line, for the command and its own programs. */
package io.pgas.cli.internal.syntax;
