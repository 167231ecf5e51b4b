/** The program that measures the link between every two ranks, and its reports. */
package io.pgas.cli.internal.linktest;
