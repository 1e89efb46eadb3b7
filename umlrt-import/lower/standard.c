/* What is known of the standard libraries of C and C++, of POSIX, and of wiringPi. A function whose name is
 * an everyday word stands with the number of its arguments, as in `read/3`, since a header may have its own.
 */
#include <string.h>

#include "umlrt-import/lower/outside.h"

/* They change nothing that they are given. */
static const char readers[] =
    "acos asin atan atan2 cbrt ceil cos cosh erf exp exp2 fabs fdim floor fma fmax fmin fmod hypot isfinite "
    "isinf "
    "isnan ldexp llround log/1 log10 log2 lround nearbyint pow powf rint round roundf signbit sin sinh sqrt "
    "sqrtf "
    "tan tanh trunc fabsf floorf ceilf sinf cosf copysign div/2 llabs "
    "rand/0 random/0 drand48 lrand48 srand srandom srand48 atof atoi atol atoll getenv malloc calloc free/1 "
    "memcmp strcasecmp strncasecmp strcmp strncmp strcoll strcspn strspn strlen strnlen strerror strdup "
    "strndup "
    "clock/0 difftime asctime ctime gmtime localtime to_time_t duration_cast htonl htons ntohl ntohs "
    "inet_addr inet_ntoa getpid getuid isatty pthread_self get_id "
    "printf fprintf dprintf puts putchar putc fputc fputs fflush perror syslog feof ferror fileno clearerr "
    "to_string setw setfill setprecision setbase flush/1 endl ofstream distance/2";

/* They write to what their first argument points to. */
static const char first_writers[] = "memcpy memmove memset bzero strcpy strncpy strcat strncat sprintf "
                                    "snprintf vsprintf vsnprintf strftime mktime "
                                    "time/1 fill_n qsort rand_r";

/* They may write to what any argument points to, or yield a pointer into it, but keep none. */
static const char writers[] =
    "frexp modf memchr strchr strrchr strstr strpbrk strtod strtof strtol strtoll strtoul strtoull sscanf "
    "localtime_r gmtime_r gettimeofday clock_gettime inet_pton inet_ntop stoi stol stoll stoul stoull stof "
    "stod "
    "fill/3 copy/3 copy_n sort/2 reverse/2 find/3 count/3 accumulate/3 min_element/2 max_element/2 begin/1 "
    "end/1";

/* They take their arguments by value. */
static const char others[] =
    "make_pair make_tuple realloc strtok setenv putenv atexit signal/2 sigaction kill/2 alarm/1 "
    "fopen fdopen freopen fclose fwrite fseek ftell rewind/1 setbuf setvbuf ungetc popen tmpfile "
    "open/2 open/3 close/1 write/3 pwrite lseek ioctl fcntl stat/2 fstat access/2 unlink/1 mkdir mkfifo "
    "pipe/1 dup "
    "dup2 fsync mmap munmap opendir readdir closedir tcgetattr tcsetattr tcflush cfsetispeed cfsetospeed "
    "socket/3 bind/3 listen/2 send/4 sendto sendmsg shutdown/2 setsockopt getsockopt getsockname "
    "freeaddrinfo "
    "pthread_create pthread_detach pthread_mutex_init pthread_mutex_destroy pthread_mutex_trylock "
    "pthread_mutex_unlock pthread_cond_init pthread_cond_signal pthread_cond_broadcast sem_init sem_post "
    "sem_trywait mq_open mq_close "
    "wiringPiSetup wiringPiSetupGpio pinMode pullUpDnControl digitalRead digitalWrite analogRead analogWrite "
    "pwmWrite softPwmCreate softPwmWrite millis/0 micros/0";

/* They wait, and may write to what their arguments point to. */
static const char waiters[] =
    "getchar getc fgetc gets fgets fread scanf fscanf vscanf getwchar getch _getch getche _getche getpass "
    "getline getdelim readline/1 read/3 pread readv recv/4 recvfrom recvmsg accept/3 accept4 connect/3 "
    "select/5 "
    "pselect poll/3 ppoll epoll_wait pause/0 sigwait sigsuspend wait/1 waitpid system/1 pclose getaddrinfo "
    "gethostbyname flock lockf pthread_join pthread_mutex_lock pthread_cond_wait pthread_cond_timedwait "
    "pthread_barrier_wait sem_wait sem_timedwait mq_receive msgrcv clock_nanosleep delay/1 delayMicroseconds "
    "pthread_rwlock_rdlock pthread_rwlock_wrlock pthread_spin_lock pthread_mutex_timedlock mtx_lock cnd_wait "
    "cnd_timedwait thrd_join thrd_sleep lock/2 lock/3 call_once sigtimedwait sigwaitinfo waitid epoll_pwait "
    "mq_timedreceive semop aio_suspend tcdrain WaitForSingleObject WaitForMultipleObjects waitForInterrupt "
    "serialGetchar msleep sleep_ms delay_ms vTaskDelay vTaskDelayUntil taskDelay osDelay HAL_Delay SDL_Delay "
    "SleepEx EnterCriticalSection xSemaphoreTake xQueueReceive vTaskSuspend zmq_recv zmq_msg_recv zmq_poll "
    "curl_easy_perform mq_send mq_timedsend msgsnd sendfile splice semtimedop sendmmsg recvmmsg wait3 wait4 "
    "pthread_timedjoin_np getchar_unlocked getc_unlocked g_usleep SSL_read SSL_write SSL_connect SSL_accept "
    "WaitForSingleObjectEx WaitForMultipleObjectsEx GetMessage xQueueSend xQueueSendToBack xQueueSendToFront "
    "xQueuePeek ulTaskNotifyTake xTaskNotifyWait xEventGroupWaitBits osMutexAcquire osSemaphoreAcquire "
    "osMessageQueueGet osMessageQueuePut osEventFlagsWait osThreadFlagsWait semTake msgQReceive msgQSend "
    "k_sem_take k_mutex_lock k_msgq_get k_msgq_put";

static bool lists(const char *list, const char *name, unsigned argument_count)
{
    g_autofree char *counted = g_strdup_printf("%s/%u", name, argument_count);
    return is_among(name, list) || is_among(counted, list);
}

bool standard_function(const char *name, unsigned argument_count, struct passing *passing)
{
    g_autofree char *bare = g_strndup(name, strcspn(name, "<"));
    if (lists(readers, bare, argument_count))
        *passing = (struct passing){.is_instant = true};
    else if (lists(first_writers, bare, argument_count))
        *passing = (struct passing){.written = 1, .is_instant = true};
    else if (lists(writers, bare, argument_count))
        *passing = (struct passing){.written = UINT64_MAX, .is_instant = true};
    else if (lists(waiters, bare, argument_count))
        *passing = (struct passing){.written = UINT64_MAX, .waits = true};
    else if (lists(others, bare, argument_count))
        *passing = PASSING_VALUES;
    else
        return false;
    return true;
}

struct passing standard_method(const char *name)
{
    bool refers = is_among(name, "get swap compare_exchange_strong compare_exchange_weak");
    return refers ? PASSING_UNKNOWN : PASSING_VALUES;
}

bool standard_type(const char *name)
{
    name += g_str_has_prefix(name, "const ") ? strlen("const ") : 0;
    g_autofree char *head = g_strndup(name, strcspn(name, "<"));
    if (strchr(name, '&') != NULL || strstr(name, "reference") != NULL)
        return false;
    return is_among(bare_name(head),
                    "array vector deque list forward_list set multiset map multimap unordered_set "
                    "unordered_map queue "
                    "priority_queue stack pair tuple bitset optional variant any atomic complex iterator "
                    "const_iterator "
                    "size_type unique_ptr shared_ptr weak_ptr basic_string wstring istream ostream iostream "
                    "ifstream "
                    "ofstream fstream istringstream ostringstream stringstream duration time_point mt19937 "
                    "default_random_engine random_device uniform_int_distribution uniform_real_distribution "
                    "normal_distribution exception runtime_error logic_error out_of_range invalid_argument "
                    "thread mutex") ||
           is_among(
               name,
               "FILE tm timeval timespec clock_t pid_t off_t socklen_t pthread_t wchar_t ptrdiff_t intptr_t "
               "uintptr_t std::ptrdiff_t std::clock_t std::tm");
}

bool standard_waits(const char *method)
{
    return is_among(method, "accept join timedwait timed_wait lock lock_shared acquire arrive_and_wait "
                            "readLine readline ReadLine ReadKey nextLine nextInt Wait WaitOne Join") ||
           (g_str_has_prefix(method, "try_") &&
            (g_str_has_suffix(method, "_for") || g_str_has_suffix(method, "_until"))) ||
           g_str_has_prefix(method, "recv") || g_str_has_prefix(method, "receive") ||
           g_str_has_prefix(method, "wait") || g_str_has_prefix(method, "acceptConnection");
}

bool standard_takes_time(const char *name)
{
    enum { MOST_ARGUMENTS = 5 };
    bool waits = is_among(name, "UMLRTGuard async future get_future cin wcin sleep Sleep usleep sleep_for "
                                "sleep_until nanosleep") ||
                 standard_waits(name);
    for (unsigned count = 0; count <= MOST_ARGUMENTS; count++)
        waits |= lists(waiters, name, count);
    return waits;
}

bool standard_ends(const char *name)
{
    return is_among(
        name,
        "exit _exit _Exit quick_exit abort terminate errx __builtin_trap __builtin_unreachable ExitProcess");
}

bool standard_signals(const char *name, unsigned argument_count)
{
    return lists("raise/1 kill/2 killpg/2 pthread_kill/2 err/2 err/3 err/4 verr verrx FATAL panic "
                 "qFatal pthread_cancel TerminateProcess TerminateThread vTaskDelete NVIC_SystemReset",
                 name, argument_count);
}

bool standard_makes_nan(const char *name)
{
    return is_among(
        name, "NAN INFINITY HUGE_VAL nan nanf quiet_NaN signaling_NaN infinity sqrt sqrtf log logf log2 "
              "log10 log1p acos acosf asin asinf acosh atanh pow powf fmod fmodf remainder atof strtod "
              "strtof stod stof");
}

bool standard_constant(const char *name, int64_t *value, const char **type)
{
    static const struct {
        const char *names;
        int64_t value;
        const char *type;
    } constants[] = {
        {"INT_MAX INT32_MAX std::numeric_limits<int>::max", INT32_MAX, "int"},
        {"INT_MIN INT32_MIN std::numeric_limits<int>::min", INT32_MIN, "int"},
        {"UINT_MAX UINT32_MAX", UINT32_MAX, "unsigned"},
        {"SHRT_MAX INT16_MAX", INT16_MAX, "int"},
        {"SHRT_MIN INT16_MIN", INT16_MIN, "int"},
        {"USHRT_MAX UINT16_MAX", UINT16_MAX, "int"},
        {"SCHAR_MAX INT8_MAX", INT8_MAX, "int"},
        {"SCHAR_MIN INT8_MIN", INT8_MIN, "int"},
        {"UCHAR_MAX UINT8_MAX", UINT8_MAX, "int"},
        {"CHAR_BIT", 8, "int"},
        {"EOF", -1, "int"},
        {"EXIT_SUCCESS RTFalse", 0, "int"},
        {"EXIT_FAILURE RTTrue", 1, "int"},
        {"UMLRTTimespec::NANOSECONDS_PER_MILLISECOND", 1000000, "long"},
        {"UMLRTTimespec::NANOSECONDS_PER_SECOND", 1000000000, "long"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(constants); i++)
        if (is_among(name, constants[i].names)) {
            *value = constants[i].value;
            *type = constants[i].type;
            return true;
        }
    return false;
}
