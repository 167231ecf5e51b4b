/** Finds a user's program or a built-in one, compiles it if need be, and starts it in a rank's JVM. */
package io.pgas.cli.internal.program;
