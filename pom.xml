<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>io.pgas</groupId>
  <artifactId>pgas-parent</artifactId>
  <version>${revision}</version>
  <packaging>pom</packaging>

  <name>pgas</name>
  <description>A partitioned global address space for Java.</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0</url>
    </license>
  </licenses>

  <modules>
    <module>pgas-core</module>
    <module>test-support</module>
    <module>aeron-transport</module>
    <module>pgas-collections</module>
    <module>pgas-micrometer</module>
    <module>samples</module>
    <module>pgas-cli</module>
    <module>release/bom</module>
    <module>stress</module>
    <module>stress/jcstress</module>
    <module>benchmarks</module>
  </modules>

  <properties>
    <!-- The version of every module, and the time that the files in its archives carry. -->
    <revision>0.1.0</revision>
    <project.build.outputTimestamp>2026-01-01T00:00:00Z</project.build.outputTimestamp>

    <!-- A module that only tests or measures sets this, and is then neither documented nor installed. -->
    <unpublished>false</unpublished>
    <maven.source.skip>${unpublished}</maven.source.skip>
    <maven.javadoc.skip>${unpublished}</maven.javadoc.skip>
    <maven.install.skip>${unpublished}</maven.install.skip>
    <maven.deploy.skip>${unpublished}</maven.deploy.skip>
    <undocumented.sources>**/internal/**</undocumented.sources>

    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.release>25</maven.compiler.release>
    <aeron.version>1.49.3</aeron.version>
    <slf4j.version>2.0.17</slf4j.version>
    <!-- The optimizing compiler costs short tests more than it saves; stress/run has it. Fiber uses the JDK's continuations. -->
    <test.jvm.options>-XX:TieredStopAtLevel=1 --enable-native-access=ALL-UNNAMED --add-opens java.base/jdk.internal.misc=ALL-UNNAMED --add-opens java.base/jdk.internal.vm=ALL-UNNAMED ${module.jvm.options}</test.jvm.options>
    <module.jvm.options/>
    <test.forks>1</test.forks>
    <!-- -Werror stops at the first file with a finding; -Djavac.strictness=-g lists them all. -->
    <javac.strictness>-Werror</javac.strictness>
    <!-- ByteBufferBackingArray cannot see that the buffers from Wire.allocate start at their array's first byte. -->
    <errorprone.options>-Xplugin:ErrorProne -Xep:ByteBufferBackingArray:OFF -XepDisableWarningsInGeneratedCode -XepExcludedPaths:.*/target/generated-.*</errorprone.options>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.pgas</groupId>
        <artifactId>pgas-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.pgas</groupId>
        <artifactId>aeron-transport</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.pgas</groupId>
        <artifactId>pgas-collections</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.pgas</groupId>
        <artifactId>pgas-micrometer</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.pgas</groupId>
        <artifactId>samples</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.pgas</groupId>
        <artifactId>pgas-cli</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.pgas</groupId>
        <artifactId>test-support</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>org.junit.jupiter</groupId>
        <artifactId>junit-jupiter</artifactId>
        <version>5.14.5</version>
      </dependency>
      <dependency>
        <groupId>org.junit.platform</groupId>
        <artifactId>junit-platform-launcher</artifactId>
        <version>1.14.5</version>
      </dependency>
      <dependency>
        <!-- Later releases print unrelated messages into the test output. -->
        <groupId>net.jqwik</groupId>
        <artifactId>jqwik</artifactId>
        <version>1.9.3</version>
        <exclusions>
          <!-- Jupiter needs its own, newer platform. -->
          <exclusion>
            <groupId>org.junit.platform</groupId>
            <artifactId>*</artifactId>
          </exclusion>
        </exclusions>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
      <version>1.0.1</version>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-clean-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-resources-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <version>3.16.0</version>
          <configuration>
            <useModulePath>false</useModulePath>
            <compilerArgs>
              <!-- Linking each concatenation at run time would slow every rank's start. -->
              <arg>-XDstringConcat=inline</arg>
            </compilerArgs>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <!-- Later ones pass module-info.class to the jar tool of Maven's own JDK, which may be too old to read it. -->
          <version>3.1.1</version>
          <configuration>
            <archive>
              <!-- The order of the lines in its pom.properties depends on Maven's JDK. -->
              <addMavenDescriptor>false</addMavenDescriptor>
              <manifest>
                <addDefaultImplementationEntries>true</addDefaultImplementationEntries>
              </manifest>
            </archive>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-dependency-plugin</artifactId>
          <version>3.11.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <version>3.5.6</version>
          <configuration>
            <excludedGroups>processes,slow</excludedGroups>
            <argLine>${test.jvm.options}</argLine>
            <forkCount>${test.forks}</forkCount>
            <useModulePath>false</useModulePath>
            <!-- Tests start ranks as processes on their own class path. -->
            <useManifestOnlyJar>false</useManifestOnlyJar>
            <systemPropertyVariables>
              <pgas.test.fork>${surefire.forkNumber}</pgas.test.fork>
              <junit.jupiter.execution.timeout.default>180s</junit.jupiter.execution.timeout.default>
              <junit.jupiter.execution.timeout.thread.mode.default>SEPARATE_THREAD</junit.jupiter.execution.timeout.thread.mode.default>
            </systemPropertyVariables>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-failsafe-plugin</artifactId>
          <version>3.5.6</version>
          <configuration>
            <includes>
              <include>**/*Test.java</include>
            </includes>
            <groups>processes</groups>
            <excludedGroups>slow</excludedGroups>
            <argLine>${test.jvm.options}</argLine>
            <forkCount>${test.forks}</forkCount>
            <useModulePath>false</useModulePath>
            <!-- Tests start ranks as processes on their own class path. -->
            <useManifestOnlyJar>false</useManifestOnlyJar>
            <systemPropertyVariables>
              <pgas.test.fork>${surefire.forkNumber}</pgas.test.fork>
              <junit.jupiter.execution.timeout.default>180s</junit.jupiter.execution.timeout.default>
              <junit.jupiter.execution.timeout.thread.mode.default>SEPARATE_THREAD</junit.jupiter.execution.timeout.thread.mode.default>
            </systemPropertyVariables>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-assembly-plugin</artifactId>
          <version>3.8.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.1.4</version>
        </plugin>
        <plugin>
          <artifactId>maven-deploy-plugin</artifactId>
          <version>3.1.4</version>
        </plugin>
        <plugin>
          <artifactId>maven-site-plugin</artifactId>
          <version>3.22.0</version>
        </plugin>
      </plugins>
    </pluginManagement>

    <plugins>
      <!-- What is installed is a pom that stands alone: with its version, and without a parent, plugins or test tools. -->
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>flatten-maven-plugin</artifactId>
        <version>1.8.0</version>
        <configuration>
          <outputDirectory>${project.build.directory}</outputDirectory>
          <flattenedPomFilename>installed-pom.xml</flattenedPomFilename>
          <flattenMode>oss</flattenMode>
          <pomElements>
            <profiles>remove</profiles>
          </pomElements>
          <updatePomFile>true</updatePomFile>
        </configuration>
        <executions>
          <execution>
            <!-- Late, so that a build which only packages does not load the plugin. -->
            <phase>verify</phase>
            <goals>
              <goal>flatten</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Modules keep what only their tests need in a profile like this, so that the pgas script neither fetches nor builds it. -->
    <profile>
      <id>tests</id>
      <activation>
        <property>
          <name>!maven.test.skip</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-failsafe-plugin</artifactId>
            <executions>
              <execution>
                <goals>
                  <goal>integration-test</goal>
                  <goal>verify</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>

    <profile>
      <id>find-jdk</id>
      <activation>
        <jdk>(,25)</jdk>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-toolchains-plugin</artifactId>
            <version>3.3.0</version>
            <executions>
              <execution>
                <goals>
                  <goal>select-jdk-toolchain</goal>
                </goals>
                <configuration>
                  <version>[25,)</version>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>

    <!-- Maven itself must run on Java 25 to parse it for the formatter, and to share test classes out among JVMs. -->
    <profile>
      <id>on-jdk-25</id>
      <activation>
        <jdk>[25,)</jdk>
      </activation>
      <properties>
        <test.forks>2</test.forks>
      </properties>
      <build>
        <plugins>
          <plugin>
            <groupId>com.diffplug.spotless</groupId>
            <artifactId>spotless-maven-plugin</artifactId>
            <version>3.11.0</version>
            <configuration>
              <java>
                <palantirJavaFormat>
                  <version>2.103.0</version>
                </palantirJavaFormat>
              </java>
            </configuration>
            <executions>
              <execution>
                <goals>
                  <goal>check</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>

    <!-- Sources, Javadoc and the archive, all the same to the byte from one build to the next. -Dquick leaves them out. -->
    <profile>
      <id>packages</id>
      <activation>
        <property>
          <name>!quick</name>
        </property>
      </activation>
      <modules>
        <module>release/archive</module>
      </modules>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-source-plugin</artifactId>
            <version>3.4.0</version>
            <configuration>
              <archive>
                <addMavenDescriptor>false</addMavenDescriptor>
              </archive>
            </configuration>
            <executions>
              <execution>
                <goals>
                  <goal>jar-no-fork</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-javadoc-plugin</artifactId>
            <version>3.12.0</version>
            <configuration>
              <!-- On the module path it would read module-info.class with Maven's own JDK, which may be too old. -->
              <legacyMode>true</legacyMode>
              <sourceFileExcludes>
                <exclude>module-info.java</exclude>
                <exclude>${undocumented.sources}</exclude>
              </sourceFileExcludes>
              <!-- The module's own jar supplies the classes whose sources are left out. -->
              <additionalDependencies>
                <additionalDependency>
                  <groupId>io.pgas</groupId>
                  <artifactId>${project.artifactId}</artifactId>
                  <version>${project.version}</version>
                </additionalDependency>
              </additionalDependencies>
              <doclint>all,-missing</doclint>
              <failOnWarnings>true</failOnWarnings>
              <quiet>true</quiet>
              <notimestamp>true</notimestamp>
              <locale>en</locale>
              <bottom>Licensed under Apache-2.0.</bottom>
              <detectJavaApiLink>false</detectJavaApiLink>
              <detectOfflineLinks>false</detectOfflineLinks>
              <additionalOptions>--no-fonts</additionalOptions>
              <additionalJOptions>
                <option>-J-XX:TieredStopAtLevel=1</option>
                <option>-J-XX:+UseSerialGC</option>
              </additionalJOptions>
            </configuration>
            <executions>
              <execution>
                <goals>
                  <goal>jar</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
          <!-- The pinned maven-jar-plugin is too old to fix the entries' times, order and modes itself. -->
          <plugin>
            <groupId>io.github.zlika</groupId>
            <artifactId>reproducible-build-maven-plugin</artifactId>
            <version>0.17</version>
            <configuration>
              <skip>${unpublished}</skip>
              <includes>
                <include>.*\.jar</include>
              </includes>
              <zipDateTime>${project.build.outputTimestamp}</zipDateTime>
              <zipDateTimeFormatPattern>yyyy-MM-dd'T'HH:mm:ssX</zipDateTimeFormatPattern>
              <manifestAttributes>
                <attribute>Build-Jdk-Spec</attribute>
              </manifestAttributes>
              <fixZipExternalFileAttributes>true</fixZipExternalFileAttributes>
            </configuration>
            <executions>
              <execution>
                <phase>package</phase>
                <goals>
                  <goal>strip-jar</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>

    <!-- Error Prone on all code; javac's warnings and NullAway on the source alone. -Dquick leaves them out. -->
    <profile>
      <id>lint</id>
      <activation>
        <property>
          <name>!quick</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-enforcer-plugin</artifactId>
            <version>3.6.3</version>
            <executions>
              <execution>
                <id>ban-analytics</id>
                <goals>
                  <goal>enforce</goal>
                </goals>
                <configuration>
                  <rules>
                    <bannedDependencies>
                      <excludes>
                        <exclude>net.openhft:chronicle-analytics</exclude>
                      </excludes>
                      <message>chronicle-analytics reports usage over the internet: exclude it.</message>
                    </bannedDependencies>
                  </rules>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <configuration>
              <compilerArgs combine.children="append">
                <arg>${javac.strictness}</arg>
                <arg>-XDcompilePolicy=simple</arg>
                <arg>--should-stop=ifError=FLOW</arg>
                <!-- For a toolchain's javac. On JDK 25 it runs inside Maven, warm, with the options in .mvn/jvm.config. -->
                <arg>-J-XX:TieredStopAtLevel=1</arg>
                <arg>-J-XX:+UseSerialGC</arg>
                <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.api=ALL-UNNAMED</arg>
                <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.file=ALL-UNNAMED</arg>
                <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.main=ALL-UNNAMED</arg>
                <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.model=ALL-UNNAMED</arg>
                <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.parser=ALL-UNNAMED</arg>
                <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.processing=ALL-UNNAMED</arg>
                <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.tree=ALL-UNNAMED</arg>
                <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.util=ALL-UNNAMED</arg>
                <arg>-J--add-opens=jdk.compiler/com.sun.tools.javac.code=ALL-UNNAMED</arg>
                <arg>-J--add-opens=jdk.compiler/com.sun.tools.javac.comp=ALL-UNNAMED</arg>
              </compilerArgs>
              <annotationProcessorPaths combine.children="append">
                <path>
                  <groupId>com.google.errorprone</groupId>
                  <artifactId>error_prone_core</artifactId>
                  <version>2.50.0</version>
                </path>
                <path>
                  <groupId>com.uber.nullaway</groupId>
                  <artifactId>nullaway</artifactId>
                  <version>0.14.4</version>
                </path>
              </annotationProcessorPaths>
            </configuration>
            <executions>
              <execution>
                <id>default-compile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <!-- Aeron's jars are automatic modules. -->
                    <arg>-Xlint:all,-requires-automatic,-processing</arg>
                    <arg>${errorprone.options} -Xep:NullAway:ERROR -XepOpt:NullAway:AnnotatedPackages=io.pgas -XepOpt:NullAway:JSpecifyMode=true</arg>
                  </compilerArgs>
                </configuration>
              </execution>
              <execution>
                <id>default-testCompile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>${errorprone.options} -Xep:NullAway:OFF</arg>
                  </compilerArgs>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
