/** The pieces of JSON that the reports share. */
package io.pgas.cli.internal.json;
